"""The JSON Schema of the scenario file, for editors."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.sensors.catalogue import Catalogue
from dwellsim.specs import Spec

_PARAMETER = {"type": "string", "pattern": r"^\$"}


def json_schema(plugins: Iterable[str | Path] = ()) -> dict[str, Any]:
    kinds = Catalogue(plugins).kinds
    models: list[type[Spec]] = [ScenarioSpec, *kinds.values()]
    references, schema = models_json_schema([(model, "validation") for model in models])
    definitions = schema["$defs"]
    choices = []
    for name, kind in kinds.items():
        reference = references[kind, "validation"]
        definition = definitions[reference["$ref"].rpartition("/")[2]]
        definition["properties"]["type"] = {
            "const": name,
            "description": definition.get("description"),
        }
        choices.append(reference)
    top = definitions.pop("ScenarioSpec")
    top["properties"]["sensors"]["additionalProperties"] = {"anyOf": choices}
    for definition in (top, *definitions.values()):
        for field in definition["properties"].values():
            field.pop("title", None)
    whole = (
        {"$schema": "https://json-schema.org/draft/2020-12/schema"} | top | {"$defs": definitions}
    )
    return dict(_loosened(whole)) | {"title": "dwellsim scenario", "type": "object"}


def _loosened(schema: Any) -> Any:
    """As the file is read: any value may be `$name` or empty, and a number may serve as text."""
    if isinstance(schema, list):
        return [_loosened(part) for part in schema]
    if not isinstance(schema, dict):
        return schema
    schema = {k: v if k in ("default", "examples") else _loosened(v) for k, v in schema.items()}
    kind = schema.get("type")
    if not isinstance(kind, str) or kind == "null":
        return schema
    if kind != "string":
        return schema | _PARAMETER | {"type": [kind, "string", "null"]}
    if "enum" in schema:
        return {k: v for k, v in schema.items() if k != "enum"} | {
            "anyOf": [{"enum": schema["enum"]}, _PARAMETER]
        }
    return schema | {"type": ["string", "number", "null"]}
