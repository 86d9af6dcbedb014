"""Copies a running simulation. Boards do without this module."""

from copy import deepcopy
from types import BuiltinMethodType, FunctionType
from typing import Any

from dwellsim.devs.errors import CopyError
from dwellsim.devs.models import Atomic, Model, family
from dwellsim.devs.ports import Port
from dwellsim.devs.simulator import Simulator
from dwellsim.devs.streams import Stream

_HOOKS = {"clock": None, "trace": None, "writer": None, "on_input": None}
#: The attributes that the kernel gives a model. All others are its own state.
KERNEL_ATTRIBUTES = ("_own_ports", "_container", "_simulator", "_slot", "_parts")


def copy_simulation(original: Simulator, seed: int | None) -> Simulator:
    """A deep copy without hooks and listeners."""
    models = [original._input_queue, *family(original.top)]
    ports = [port for model in models for port in model._own_ports]

    # Models and ports first get empty copies. Otherwise deepcopy would follow one
    # coupling after another, and a long chain of models would overflow the stack.
    copies: dict[int, Any] = {id(part): object.__new__(type(part)) for part in [original, *models]}
    for port in ports:
        copies[id(port)] = Port(copies[id(port.model)], port.name, port.is_input)
    for port in ports:
        copies[id(port)].sources = [copies[id(source)] for source in port.sources]
        copies[id(port)].targets = [copies[id(target)] for target in port.targets]
        copies[id(port)].store = deepcopy(port.store, copies)
    for model in models:
        _copy_state(model, copies, seed)
    copy: Simulator = copies[id(original)]
    unhooked = vars(original) | _HOOKS | {"_arrivals": [], "_pausing": False}
    vars(copy).update(deepcopy(unhooked, copies))

    if seed is not None:
        for copied in copies.values():
            if isinstance(copied, Stream):
                copied.reseed(seed)
        agenda = copy._agenda
        agenda.schedule([slot for slot in agenda.slots if slot.model.redraw()], copy.now)
    return copy


def resume_at(simulator: Simulator, like: "dict[Atomic, Atomic]") -> None:
    """In a simulation that has taken no step, make some models due when their counterparts are.

    The others are asked for their time advance as usual.
    """
    agenda = simulator._agenda
    simulator._joined = [slot for slot in simulator._joined if slot.model not in like]
    for model, counterpart in like.items():
        slot, other = model._slot, counterpart._slot
        assert slot is not None and other is not None
        slot.last, slot.due = other.last, other.due
    agenda.book_afresh()


def _uses_original(value: object) -> bool:
    """Whether this function would use the original's state, as `lambda: self.n` does.

    deepcopy shares functions, so the copy would hold the very same one.
    """
    if isinstance(value, FunctionType):
        return any(isinstance(cell.cell_contents, Model) for cell in value.__closure__ or ())
    return isinstance(value, BuiltinMethodType) and isinstance(value.__self__, list | dict | set)


def _copy_state(model: Model, copies: dict[int, Any], seed: int | None) -> None:
    if not model.copyable:
        raise CopyError(f"{model.full_name()} cannot be copied: its state lives outside.")
    state: Any = object.__getstate__(model)  # one dict, or two if the class has __slots__
    for attributes in state if isinstance(state, tuple) else [state]:
        for name, value in attributes.items():
            if _uses_original(value):
                raise CopyError(
                    f'{model.full_name()} cannot be copied: its attribute "{name}" is a function '
                    "that would go on using the original's state. Make it a method."
                )
            if isinstance(value, Simulator) and id(value) not in copies:  # one that runs inside it
                copies[id(value)] = value.copy(seed)
            try:
                object.__setattr__(copies[id(model)], name, deepcopy(value, copies))
            except TypeError as error:
                raise CopyError(
                    f'{model.full_name()} cannot be copied, because of its attribute "{name}" '
                    f"({error}). Keep a model's state in plain data."
                ) from error
