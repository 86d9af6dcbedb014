"""The JSON Schema of the scenario file, for editors."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from dwellsim.scenario.loading import catalogues
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.specs import Spec

_PARAMETER = {"type": "string", "pattern": r"^\$"}


def json_schema(plugins: Iterable[str | Path] = ()) -> dict[str, Any]:
    known = catalogues(plugins)
    families = known["sensors"].kinds, known["models"].kinds, known["simulators"].kinds
    models: list[type[Spec]] = [ScenarioSpec, *(k for kinds in families for k in kinds.values())]
    references, schema = models_json_schema([(model, "validation") for model in models])
    definitions = schema["$defs"]
    top = definitions.pop("ScenarioSpec")
    sections = top["properties"]
    homes = (
        sections["sensors"],
        definitions["NodeSpec"]["properties"]["models"],
        sections["simulators"],
    )
    for home, kinds in zip(homes, families, strict=True):
        home["additionalProperties"] = {
            "anyOf": [references[k, "validation"] for k in kinds.values()]
        }
        for name, kind in kinds.items():
            definition = definitions[references[kind, "validation"]["$ref"].rpartition("/")[2]]
            about = definition.get("description")
            definition["properties"]["type"] = {"const": name, "description": about}
    for definition in (top, *definitions.values()):
        for field in definition.get("properties", {}).values():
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
