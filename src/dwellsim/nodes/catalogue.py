"""Finds the kinds of model: ours, those of installed packages, and those in plug-in files."""

import inspect
from collections.abc import Iterable
from types import ModuleType
from typing import Annotated, Any, ClassVar

from pydantic import SerializeAsAny, create_model

from dwellsim import devices
from dwellsim.core import plugins
from dwellsim.core.errors import InputError
from dwellsim.core.specs import Duration
from dwellsim.core.specs.base import as_its_kind
from dwellsim.devs import Atomic
from dwellsim.nodes.kinds import KINDS, ModelSpec, PinnedModelSpec
from dwellsim.world.layer import Layer

ENTRY_POINTS = "dwellsim.models"
#: Arguments that a model gets from its node, and not from the scenario.
SUPPLIED = ("board", "stream")
_RESERVED = list(PinnedModelSpec.model_fields)
_TYPES: dict[object, Any] = {float: float, int: int, str: str, bool: bool}
_TYPES |= {devices.Duration: Duration}


class ModelCatalogue(plugins.KindCatalogue[ModelSpec]):
    """The kinds of model that a node may hold."""

    in_schema = True

    def __init__(self, modules: Iterable[ModuleType] = ()) -> None:
        super().__init__([*KINDS, *(_spec_of(m) for module in modules for m in models_in(module))])

    def installed(self) -> Iterable[type[ModelSpec]]:
        return map(_spec_of, plugins.installed(ENTRY_POINTS, models_in))

    def class_of(self, kind: type[ModelSpec]) -> type:
        return kind.model


def models_in(module: ModuleType) -> list[type[Atomic]]:
    """Its models for nodes. If it defines a layer, its models are that layer's own."""
    return [] if plugins.defined_in(module, Layer) else plugins.defined_in(module, Atomic)


def _spec_of(model: type[Atomic]) -> type[ModelSpec]:
    """The spec of a user's model, made from its constructor so that a board needs no pydantic."""
    arguments = list(inspect.signature(model).parameters.values())[1:]
    fields: dict[str, Any] = {}
    for argument in arguments:
        if argument.name in SUPPLIED or argument.kind.name.startswith("VAR_"):
            continue
        required = argument.default is argument.empty
        hint = type(argument.default) if argument.annotation is argument.empty else None
        kind = _TYPES.get(float if hint is int else hint or argument.annotation)
        if kind is None or argument.name in _RESERVED or argument.name[0] == "_":
            raise InputError.at(
                inspect.getfile(model),
                f"{model.__name__} cannot take the setting {argument.name}. Annotate it as float, "
                f"int, str, bool or Duration, and name it none of: {', '.join(_RESERVED)}.",
            )
        fields[argument.name] = (kind, ...) if required else (kind | None, None)
    pinned = any(argument.name == "board" for argument in arguments)
    base: type[ModelSpec] = _OwnPinned if pinned else _Own
    name = f"{model.__name__}Model"
    return create_model(
        name, __base__=base, __doc__=model.__doc__, model=(ClassVar[Any], model), **fields
    )


class _Own(ModelSpec):
    takes = "value"

    def settings(self) -> dict[str, Any]:
        """Those left out take the constructor's own defaults."""
        return {key: value for key, value in super().settings().items() if value is not None}


class _OwnPinned(_Own, PinnedModelSpec):
    pass


#: A model in a node.
AnyModel = SerializeAsAny[Annotated[ModelSpec, as_its_kind("model")]]
