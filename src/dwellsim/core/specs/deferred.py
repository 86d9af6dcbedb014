"""Lets a section name the Spec of its entries without importing it.

Defining a Spec and building its validator take a few milliseconds each, and most scenarios have
few of the sections.
"""

from functools import cached_property
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema


def deferred_spec(path: str) -> Any:
    """Stands in an annotation for the Spec at "MODULE:CLASS", which is imported on first use."""
    return Annotated[Any, _DeferredSpec(path)]


class _DeferredSpec:
    def __init__(self, path: str) -> None:
        self.path = path

    @cached_property
    def kind(self) -> Any:
        return resolve_name(self.path)

    def check(self, given: object, info: ValidationInfo) -> object:
        return self.kind.model_validate(given, context=info.context)

    def __get_pydantic_core_schema__(
        self, source: Any, handler: GetCoreSchemaHandler
    ) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(self.check)

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        self.kind.model_rebuild()
        # Wrapped, so that it becomes a definition of its own and is not written in place.
        return handler(core_schema.definitions_schema(self.kind.__pydantic_core_schema__, []))
