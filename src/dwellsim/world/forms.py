"""How a layer shapes the studio's forms, which are made from the scenario's JSON Schema."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any, ClassVar, NamedTuple

from dwellsim.core.specs import Spec

JsonSchema = dict[str, Any]


class Heading(StrEnum):
    """A heading in the list of the forms' pages, in the order in which they stand."""

    SCENARIO = "Scenario"
    OCCUPANTS = "Occupants"
    BUILDING = "Building"
    DEVICES = "Devices"
    NETWORK = "Network"
    FLEET = "Fleet"
    OUTCOME = "Outcome"
    MORE = "More"


class FormPage(NamedTuple):
    """A page of the forms. It shows the value at the dotted `path` of a scenario."""

    heading: Heading
    title: str
    path: str
    about: str
    #: For a section of named entries: what to do while it has none.
    empty: str | None = None
    #: If given, it shows only these keys of the value.
    only: Sequence[str] | None = None
    #: Under one heading, pages stand by this, and then in the order of their layers.
    rank: int = 0


class SchemaDraft(NamedTuple):
    """The JSON Schema while it is being made."""

    #: The schema of the whole file, and that of each Spec by the name of its class.
    top: JsonSchema
    definitions: dict[str, JsonSchema]
    #: The families of kinds that scenarios may use.
    catalogues: Mapping[str, Any]
    #: The name in `definitions` of each of those kinds.
    names: Mapping[type[Spec], str]

    def offer_kinds(self, entries: JsonSchema, kinds: Mapping[str, type[Spec]]) -> None:
        """Say that each of some named entries is one of these kinds, chosen by its `type`."""
        choices = []
        for name, kind in kinds.items():
            definition = self.definition_of(kind)
            definition["properties"]["type"] = {
                "const": name,
                "description": definition.get("description"),
            }
            definition["examples"] = [{"type": name}]
            choices.append({"$ref": f"#/$defs/{self.names[kind]}"})
        entries["additionalProperties"] = {"anyOf": choices}

    def definition_of(self, kind: type[Spec]) -> JsonSchema:
        return self.definitions[self.names[kind]]


class LayerForms:
    """What a layer adds to the forms. By default, each of its sections gets a page."""

    pages: ClassVar[Sequence[FormPage]] = ()
    #: What a new entry starts as, by the name of its class. Where a key takes a name, the studio
    #: puts in one from the file.
    starts: ClassVar[Mapping[str, list[dict[str, Any]]]] = {}
    #: Starting values that only make an entry complete, each with the keys that take its place.
    #: Left beside one of those, it would be refused, or would change what the entry does.
    stand_ins: ClassVar[Mapping[str, dict[str, list[str]]]] = {}

    @classmethod
    def amend(cls, schema: SchemaDraft) -> None:
        """Add to the schema what its classes cannot say."""
