"""Works out which nodes agree on a quantity, and with which settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs import format_duration
from dwellsim.core.units import SECOND
from dwellsim.nodes.kinds import AdcSpec, BaseSpec, ModelSpec, WrapperSpec
from dwellsim.nodes.spec import NodeSpec

_SHARED = ("period", "method", "faulty_nodes", "rounds", "spacing", "timeout")


class _BaseSettings(NamedTuple):
    """The settings of one `base` model, with those that follow from its wrappers and ADCs."""

    path: KeyPath
    spec: BaseSpec
    quantity: str
    tolerance: float
    sensors: int
    period: int

    def shared(self, key: str) -> object:
        return self.period if key == "period" else getattr(self.spec, key)


class AgreementZones:
    """The nodes that agree on each quantity in each zone. They must share their settings."""

    def __init__(self, nodes: Mapping[str, NodeSpec], problems: Problems) -> None:
        self.problems = problems
        self.terms: dict[tuple[str, str], _BaseSettings] = {}
        #: By zone and quantity.
        self.members: dict[tuple[str, str], list[str]] = {}
        self.first: dict[tuple[str, str], _BaseSettings] = {}
        for group, node in nodes.items():
            quantities: set[str] = set()
            for name, spec in node.models.items():
                path = ("nodes", group, "models", name)
                if isinstance(spec, BaseSpec) and (terms := self._terms(path, spec, node)):
                    self.terms[group, name] = terms
                    if node.zone is not None and terms.quantity in quantities:
                        problems.add(path, f"another base has {quoted(terms.quantity)} already.")
                    elif node.zone is not None:
                        self._join((node.zone, terms.quantity), terms, node.names(group))
                    quantities.add(terms.quantity)

    def base_settings(self, group: str, model: str, node: str, zone: str | None) -> dict[str, Any]:
        terms = self.terms[group, model]
        members = [node] if zone is None else self.members[zone, terms.quantity]
        spec, left = terms.spec, terms.period - terms.spec.rounds * terms.spec.spacing
        timeout = spec.timeout or max(spec.spacing, min(left // 2, SECOND))
        if len(members) > 1 and left <= timeout:
            self.problems.add(
                terms.path,
                f"{spec.rounds} rounds of {format_duration(spec.spacing)} and a time-out do not "
                f"fit in the ADC's period of {format_duration(terms.period)}. Use fewer rounds.",
            )
        return spec.settings() | {
            "node": node,
            "members": members,
            "quantity": terms.quantity,
            "sensors": terms.sensors,
            "faulty_sensors": self._faulty(terms, "faulty_sensors", terms.sensors),
            "faulty_nodes": self._faulty(terms, "faulty_nodes", len(members)),
            "period": terms.period,
            "timeout": timeout,
        }

    def listener_settings(self, path: KeyPath, zone: str, quantity: str) -> dict[str, Any] | None:
        if not self.members.get((zone, quantity)):
            zones = [name for name, _ in self.members]
            if zone in zones:
                known = [each for name, each in self.members if name == zone]
                self.problems.unknown(path, f"quantity in the zone {quoted(zone)}", quantity, known)
            elif not self.problems.found:  # which may be why its nodes are missing
                self.problems.unknown(path, "zone with a base", zone, zones)
            return None
        members, terms = self.members[zone, quantity], self.first[zone, quantity]
        faulty = self._faulty(terms, "faulty_nodes", len(members))
        waiting = {"tolerance": terms.tolerance, "timeout": min(terms.period // 3, 2 * SECOND)}
        return {"members": members, "faulty": faulty, **waiting}

    def _faulty(self, terms: _BaseSettings, key: str, count: int) -> int:
        given: int | None = getattr(terms.spec, key)
        if given is not None and count < 2 * given + 1:
            what = key.removeprefix("faulty_")
            message = (
                f"to tolerate {given} faulty, it needs {2 * given + 1} {what}, and has {count}."
            )
            self.problems.add((*terms.path, key), message)
        return (count - 1) // 2 if given is None else given

    def _join(self, key: tuple[str, str], terms: _BaseSettings, names: list[str]) -> None:
        first = self.first.setdefault(key, terms)
        for setting in _SHARED:
            if first.shared(setting) != terms.shared(setting):
                self.problems.add(
                    terms.path,
                    f"nodes that agree need the same {setting}, and {quoted(first.path[1])} in "
                    f"the zone {quoted(key[0])} has another.",
                )
        self.members.setdefault(key, []).extend(names)
        if len(self.members[key]) > limits.ZONE_NODES:
            message = f"more than the limit of {limits.ZONE_NODES} nodes agree in one zone."
            self.problems.add(terms.path[:2], message)
            self.problems.raise_any()

    def _terms(self, path: KeyPath, spec: BaseSpec, node: NodeSpec) -> _BaseSettings | None:
        wrappers = input_models(spec, node, WrapperSpec)
        adcs = [adc for each in wrappers or () for adc in input_models(each, node, AdcSpec) or ()]
        if not wrappers or not adcs:
            return None  # the wiring says why
        if len({each.quantity for each in wrappers}) > 1:
            self.problems.add(path, "a base fuses one quantity. Give each its own base.")
        if len({(each.period, each.phase or 0) for each in adcs}) > 1:
            self.problems.add(path, "the ADCs that a base fuses need the same period and phase.")
        sensors = {source for each in wrappers for source in each.input}
        return _BaseSettings(
            path, spec, wrappers[0].quantity, wrappers[0].tolerance, len(sensors), adcs[0].period
        )


def input_models(spec: ModelSpec, node: NodeSpec, kind: type[Any]) -> list[Any] | None:
    """The models at its input, if they are all of that kind."""
    found = [node.models.get(source) if isinstance(source, str) else None for source in spec.input]
    return found if all(isinstance(each, kind) for each in found) else None
