"""Lets a Spec hold another whose validator is built, or module imported, only when it is used.

Defining a Spec and building its validator take a millisecond or two each, and most scenarios have
few of the keys.
"""

from pkgutil import resolve_name
from typing import Annotated, Any, TypeVar

from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationInfo
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, core_schema

Held = TypeVar("Held")


class _OwnValidator:
    """Checks a value with its Spec's own validator, and not with a copy inside the holder's."""

    def __init__(self, path: str | None = None) -> None:
        self.path = path

    def __get_pydantic_core_schema__(self, source: Any, _: GetCoreSchemaHandler) -> CoreSchema:
        found = [] if self.path else [source]

        def kind() -> Any:
            if not found:
                found.append(resolve_name(str(self.path)))
            return found[0]

        def check(given: object, info: ValidationInfo) -> object:
            return kind().model_validate(given, context=info.context)

        return core_schema.with_info_plain_validator_function(check, metadata={"spec": kind})

    def __get_pydantic_json_schema__(
        self, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        kind = schema["metadata"]["spec"]()
        kind.model_rebuild()
        # Wrapped, so that it becomes a definition of its own and is not written in place.
        return handler(core_schema.definitions_schema(kind.__pydantic_core_schema__, []))


#: A Spec in an annotation, whose validator is built on first use.
Deferred = Annotated[Held, _OwnValidator()]


def deferred_spec(path: str) -> Any:
    """As `Deferred`, for the Spec at "MODULE:CLASS", which is imported on first use too."""
    return Annotated[Any, _OwnValidator(path)]
