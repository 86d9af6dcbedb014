"""Copies a running simulation. Boards do without this module."""

from copy import deepcopy
from types import BuiltinMethodType, FunctionType
from typing import Any

from dwellsim.devs.errors import CopyError
from dwellsim.devs.models import Model, family
from dwellsim.devs.ports import Port
from dwellsim.devs.simulator import Simulator
from dwellsim.devs.streams import Stream

_HOOKS = {"clock": None, "trace": None, "writer": None, "on_input": None}


def copy_simulation(original: Simulator, seed: int | None) -> Simulator:
    """A deep copy without hooks and listeners."""
    models = [original._door, *family(original.top)]
    ports = [port for model in models for port in model._own_ports]

    # Models and ports get their twins first, empty. Otherwise deepcopy would follow one
    # coupling after another, and a long chain of models would overflow the stack.
    twins: dict[int, Any] = {id(part): object.__new__(type(part)) for part in [original, *models]}
    for port in ports:
        twins[id(port)] = Port(twins[id(port.model)], port.name, port.is_input)
    for port in ports:
        twins[id(port)].sources = [twins[id(source)] for source in port.sources]
        twins[id(port)].targets = [twins[id(target)] for target in port.targets]
    for model in models:
        _copy_state(model, twins, seed)
    copy: Simulator = twins[id(original)]
    unhooked = vars(original) | _HOOKS | {"_arrivals": [], "_pausing": False}
    vars(copy).update(deepcopy(unhooked, twins))

    if seed is not None:
        for twin in twins.values():
            if isinstance(twin, Stream):
                twin.reseed(seed)
        agenda = copy._agenda
        agenda.schedule([slot for slot in agenda.slots if slot.model.redraw()], copy.now)
    return copy


def _reaches_back(value: object) -> bool:
    """deepcopy shares functions, and with them a `lambda: self.n` or a `self.log.append`."""
    if isinstance(value, FunctionType):
        return any(isinstance(cell.cell_contents, Model) for cell in value.__closure__ or ())
    return isinstance(value, BuiltinMethodType) and isinstance(value.__self__, list | dict | set)


def _copy_state(model: Model, twins: dict[int, Any], seed: int | None) -> None:
    if not model.copyable:
        raise CopyError(f"{model.full_name()} cannot be copied: its state lives outside.")
    state: Any = object.__getstate__(model)  # one dict, or two if the class has __slots__
    for attributes in state if isinstance(state, tuple) else [state]:
        for name, value in attributes.items():
            if _reaches_back(value):
                raise CopyError(
                    f'{model.full_name()} cannot be copied: its attribute "{name}" is a function '
                    "that would go on using the original's state. Make it a method."
                )
            if isinstance(value, Simulator) and id(value) not in twins:  # one that runs inside it
                twins[id(value)] = value.copy(seed)
            try:
                object.__setattr__(twins[id(model)], name, deepcopy(value, twins))
            except TypeError as error:
                raise CopyError(
                    f'{model.full_name()} cannot be copied, because of its attribute "{name}" '
                    f"({error}). Keep a model's state in plain data."
                ) from error
