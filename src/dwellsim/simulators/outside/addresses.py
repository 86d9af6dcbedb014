"""Pairs a scenario's outside simulators with the places that the command line gives for them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager

from dwellsim.core.errors import InputError, quoted, unknown
from dwellsim.core.options import Option
from dwellsim.core.system import join_command
from dwellsim.simulators.outside import connections, ns3
from dwellsim.simulators.outside.process import OutsideProcess
from dwellsim.world.outside import RADIO

#: The name under which a simulator stands in for our own medium.


@contextmanager
def partners(
    wanted: Collection[str],
    has_radios: bool,
    given: Mapping[str, str | Sequence[str]],
    timeout_s: float,
) -> Iterator[dict[str, OutsideProcess]]:
    """None is started before it is first asked something, and none outlives this context."""
    places = {name: [w] if isinstance(w, str) else list(w) for name, w in given.items()}
    for name, wheres in places.items():
        if name == RADIO and not has_radios:
            raise InputError.at(Option.COSIM, "this scenario has no radios for ns-3 to carry.")
        if name not in (*wanted, RADIO):
            raise InputError.at(Option.COSIM, unknown("outside simulator", name, [*wanted, RADIO]))
        for number, where in enumerate(wheres):
            try:
                connections.parse(where)
            except ValueError as error:
                raise InputError.at(Option.COSIM.entry(name), f"{quoted(where)}: {error}") from None
            if (name, where) == (RADIO, "ns3"):
                wheres[number] = join_command([str(ns3.bridge())])
    for name in wanted:
        if not places.get(name):
            option = Option.COSIM.entry(name, "COMMAND")
            raise InputError.at(Option.COSIM, f"say where {quoted(name)} is (with {option}).")
    with ExitStack() as stack:
        yield {
            n: stack.enter_context(closing(OutsideProcess(n, w, timeout_s)))
            for n, w in places.items()
        }
