"""The pages and starting values of the studio's forms for the keys that belong to no layer."""

from dwellsim.sensors import Sensor
from dwellsim.space.furniture import FURNITURE
from dwellsim.world.forms import FormPage, Heading, LayerForms, SchemaDraft


class CommonForms(LayerForms):
    """The studio's forms for the keys that belong to no layer."""

    pages = (
        FormPage(
            Heading.SCENARIO, "General", "", "What this scenario is, and when it takes place."
        ),
        FormPage(
            Heading.SCENARIO,
            "Parameters",
            "parameters",
            "Values that you choose for each run. Type $ and a parameter's name in any "
            "field to use it.",
            "Add one here, or choose “Make a parameter” under the ⋯ beside any field.",
        ),
        FormPage(
            Heading.SCENARIO,
            "Plan",
            "plan",
            "The building in metres. It is quicker to draw it on the canvas.",
        ),
        FormPage(
            Heading.BUILDING,
            "Actuators",
            "actuators",
            "Heaters, coolers, fans, blinds and thermostats. Lights and appliances need no entry.",
            "Add an actuator, then name it under “works” in a node's model.",
            rank=1,
        ),
    )
    starts = {
        "Parameter": [{"default": 1}],
        "RoomSpec": [{"rect": [0, 0, 5, 4]}],
        "WallSpec": [{"from": [2, 0], "to": [2, 2]}],
        "DoorSpec": [{"at": [0, 2]}],
        "WindowSpec": [{"at": [2, 0]}],
        "ObjectSpec": [{"rect": [1, 1, 1, 1]}],
        "AreaSpec": [{"rect": [0, 0, 1, 1]}],
        "Patch": [{"rect": [0, 0, 1, 1]}],
        "ActuatorSpec": [
            *({"type": kind, "room": "room"} for kind in ("heater", "cooler", "fan")),
            {"type": "blind", "window": "window"},
        ],
        "ValueTest": [{"is": "ON"}],
    }
    stand_ins = {
        "ValueTest": {"is": ["is_not", "above", "at_least", "below", "at_most"]},
    }

    @classmethod
    def amend(cls, schema: SchemaDraft) -> None:
        definitions = schema.definitions
        for name in ("RoomSpec", "ObjectSpec", "AreaSpec", "Patch"):
            keys = definitions[name]["properties"]
            definitions[name]["x-ways"] = [way for way in Sensor.ways if way in keys]
        definitions["ObjectSpec"]["properties"]["kind"]["examples"] = list(FURNITURE)
        definitions["PlanSpec"]["properties"]["map"]["contentMediaType"] = "text/plain"
