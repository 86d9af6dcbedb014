"""The JSON Schema of the scenario file, for editors.

Its `examples` and its keys that start with `x-` are hints for the studio, which validators ignore.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic.json_schema import models_json_schema

from dwellsim.core.plugins import KindCatalogue
from dwellsim.core.specs import Spec
from dwellsim.scenario.catalogues import catalogues, layers_for
from dwellsim.scenario.forms import CommonForms
from dwellsim.scenario.layers import LayerClass
from dwellsim.scenario.spec import spec_class
from dwellsim.world.forms import FormPage, Heading, LayerForms, SchemaDraft

_PARAMETER = {"type": "string", "pattern": r"^\$"}


def json_schema(plugins: Iterable[str | Path] = ()) -> dict[str, Any]:
    known = catalogues(plugins, whole=True)
    layers = layers_for(known, None)
    families = (each for each in known.values() if isinstance(each, KindCatalogue))
    kinds = [kind for each in families if each.in_schema for kind in each.kinds.values()]
    models: list[type[Spec]] = [spec_class(layers), *kinds]
    references, made = models_json_schema([(model, "validation") for model in models])
    definitions = made["$defs"]
    top = definitions.pop("ScenarioSpec")
    names = {kind: references[kind, "validation"]["$ref"].rpartition("/")[2] for kind in kinds}
    all_forms: list[type[LayerForms]] = [CommonForms, *(layer.forms for layer in layers)]
    for forms in all_forms:
        forms.amend(SchemaDraft(top, definitions, known, names))
        for name, starts in forms.starts.items():
            definitions[name]["examples"] = starts
        for name, stand_ins in forms.stand_ins.items():
            definitions[name]["x-stand-ins"] = stand_ins
    for definition in (top, *definitions.values()):
        for field in definition.get("properties", {}).values():
            field.pop("title", None)
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    whole = dict(_loosened(dialect | top | {"$defs": definitions}))
    return whole | {"title": "dwellsim scenario", "type": "object", "x-pages": _pages(layers)}


def _pages(layers: Iterable[LayerClass]) -> list[dict[str, Any]]:
    pages = list(CommonForms.pages)
    for layer in layers:
        pages += layer.forms.pages or _plain_pages(layer)
    pages.sort(key=lambda page: (list(Heading).index(page.heading), page.rank))
    return [
        {
            "heading": heading,
            "title": title,
            "path": path.split(".") if path else [],
            "about": about,
        }
        | ({"empty": empty} if empty else {})
        | ({"only": list(only)} if only else {})
        for heading, title, path, about, empty, only, _ in pages
    ]


def _plain_pages(layer: LayerClass) -> Iterator[FormPage]:
    """A page for each section of a layer that declares none."""
    named = spec_class([layer]).named_sections()
    for key, field in layer.sections.model_fields.items():
        title, about = key.replace("_", " ").capitalize(), field.description or ""
        if key in named:
            yield FormPage(Heading.MORE, title, key, about, empty="Add an entry.")
        else:
            yield FormPage(Heading.MORE, title, "", about, only=[key])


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
