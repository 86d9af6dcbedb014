"""The pages and starting values of the studio's forms for the residents."""

from dwellsim.people.personas import library_source, personas
from dwellsim.people.script import BLOCKS, COMMANDS
from dwellsim.people.syntax import parse
from dwellsim.space.furniture import FURNITURE, KIND_BY_WORD
from dwellsim.world.forms import FormPage, Heading, LayerForms, SchemaDraft

_DRIFT = {"to": "retiree", "at": "7d"}


class PeopleForms(LayerForms):
    """The studio's forms for the residents."""

    pages = (
        FormPage(
            Heading.OCCUPANTS,
            "People",
            "people",
            "Each follows a script, lives by a routine, or both.",
            "Add a person, then write what they do. Or pick a routine such as retiree, once "
            "the plan has furniture.",
        ),
        FormPage(
            Heading.OCCUPANTS,
            "Routines",
            "routines",
            "The activities from which a person's days are drawn.",
            "People can use a built-in persona. Add a routine to change one, or to make your own.",
        ),
        FormPage(
            Heading.OCCUPANTS,
            "Joint activities",
            "together",
            "What several people do at the same time, such as a meal or a meeting.",
            "A household shares dinner by itself. Add any other activity that people share.",
        ),
        FormPage(
            Heading.OCCUPANTS,
            "Portable things",
            "things",
            "Equipment that people take, carry about and put down.",
            "Add a thing, then have someone take it in their script.",
            rank=1,
        ),
        FormPage(
            Heading.OCCUPANTS,
            "Shared script",
            "",
            "Macros and handlers for everyone.",
            only=["script"],
            rank=1,
        ),
    )
    starts = {
        "Habit": [{"start": "15:00", "lasts": "30min"}],
        "JointSpec": [{"start": "15:00", "lasts": "30min", "do": "eat"}],
        "JointTask": [{"do": "drink", "lasts": "10min"}],
        "Spell": [{"at": "1d"}],
        "Anomaly": [{"type": "fall", "at": "1min"}],
        "Drift": [
            {"type": "sudden", **_DRIFT},
            *({"type": kind, **_DRIFT, "lasts": "7d"} for kind in ("gradual", "incremental")),
            {"type": "recurring", **_DRIFT, "lasts": "7d", "every": "28d"},
        ],
    }
    stand_ins = {
        "Habit": {"lasts": ["until"]},
        "Anomaly": {"at": ["every"]},
        "Spell": {"at": ["every"]},
    }

    @classmethod
    def amend(cls, schema: SchemaDraft) -> None:
        definitions = schema.definitions
        heads = [statement.arguments for statement in parse(library_source())]
        macros = [head[0].text for head in heads if len(head) == 1]
        usual = {
            "PersonSpec.routine RoutineSpec.like Drift.to": list(personas()),
            "Habit.do Habit.instead RoutineSpec.between JointSpec.do JointTask.do": macros,
        }
        for fields, words in usual.items():
            for name, key in (field.split(".") for field in fields.split()):
                definitions[name]["properties"][key]["examples"] = words
        for holder in (schema.top, definitions["PersonSpec"]):
            holder["properties"]["script"]["contentMediaType"] = "text/x-ail"
        instructions = {name: usage for name, (_, usage) in (COMMANDS | BLOCKS).items()}
        kinds = {"kinds": list(FURNITURE), "words": KIND_BY_WORD}
        schema.top["x-ail"] = {"instructions": instructions, "macros": macros, **kinds}
