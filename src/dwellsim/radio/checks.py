"""Checks a scenario's radios against its plan, people, sensors and nodes, and lists each one."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dwellsim.core import limits
from dwellsim.core.errors import KeyPath, Problems, quoted
from dwellsim.core.specs.episodes import offset_of
from dwellsim.core.units import HOUR, SECOND
from dwellsim.lorawan.spec import LorawanSpec
from dwellsim.messages.radio import FIXED, RADIO, RadioSetup
from dwellsim.messages.sharing import shared
from dwellsim.radio.obstacles import obstacles_in, openings_in
from dwellsim.radio.sections import PropagationSpec
from dwellsim.radio.spec import RadioSpec
from dwellsim.space import PlanSpec
from dwellsim.space.site import Site, Spot

_NOWHERE = Spot(0, 0.0, 0.0)


class Radio(NamedTuple):
    """One radio. An entry of the scenario may stand for many."""

    name: str
    #: Its name in the scenario, which may stand for many.
    group: str
    spec: RadioSpec
    spot: Spot | None = None
    carrier: str | None = None
    sensors: Sequence[str] = ()
    installed: int = 0

    @property
    def mesh_role(self) -> str | None:
        """Its `role`, or the default. A hub has none, and nor has a radio outside a mesh."""
        spec = self.spec
        if spec.hub or not spec.standard.mesh:
            return None
        return spec.role or (
            "sleepy" if spec.battery else "end_device" if self.carrier else "router"
        )

    @property
    def poll_us(self) -> int:
        """How often it polls, or 0. A carried radio does so to learn that its parent is gone."""
        role, rules = self.mesh_role, self.spec.standard.mesh
        polls = role == "sleepy" or (role and self.carrier)
        return (self.spec.poll or rules.poll_us) if rules and polls else 0


@shared
@dataclass(frozen=True)
class CheckedRadios:
    """A scenario's radios, checked. Read-only, so copies share it."""

    radios: list[Radio]
    setup: RadioSetup
    #: All who can carry one, by number: the people, the drones, and the things.
    carriers: Sequence[str]
    #: The obstacles that each door and window stands for, with their loss while it is shut.
    openings: Mapping[int, Sequence[tuple[int, float]]]
    lorawan: LorawanSpec = field(default_factory=LorawanSpec)

    def of_sensors(self) -> dict[str, int]:
        return {name: n for n, radio in enumerate(self.radios) for name in radio.sensors}

    def resent_sensors(self) -> set[str]:
        """The sensors whose readings are sent again if they are lost."""
        return {name for radio in self.radios if radio.spec.resend for name in radio.sensors}


class RadioCarriers(NamedTuple):
    """What radios can belong to, besides the people and sensors of a Site."""

    #: The members of each crowd, and of each group of things.
    groups: Mapping[str, Sequence[str]]
    #: The drones, and then the things.
    movers: Sequence[str]
    nodes: Collection[str]
    #: When each sensor is installed.
    sensors: Mapping[str, int]


def check_radios(
    specs: Mapping[str, RadioSpec],
    propagation: PropagationSpec,
    plan: PlanSpec,
    site: Site,
    hosts: RadioCarriers,
    problems: Problems,
) -> CheckedRadios:
    carriers = [*site.agents, *hosts.movers]
    checker = _RadioChecker(site, hosts, carriers, problems)
    named = {sensor for spec in specs.values() for sensor in spec.sensors}
    radios: dict[str, Radio] = {}
    for name, spec in specs.items():
        path = ("radios", name)
        for radio in checker.radios(name, spec, checker.sensors(spec, named, path), path):
            if radio.name in radios or radio.name in site.sensors:
                problems.add(
                    path, f"{quoted(radio.name)} names another radio or sensor. Rename one."
                )
            installed = max(radio.installed, offset_of(spec.installed or 0, site.calendar))
            radios[radio.name] = radio._replace(installed=installed)
        if len(radios) > limits.RADIOS:
            problems.add(path, f"a scenario may have at most {limits.RADIOS:,} radios.")
            raise problems.error()
        checker.check(spec, specs.values(), path)
    _check_meshes(radios.values(), problems)
    rate = sum(_frames_a_second(radio.spec) for radio in radios.values())
    if rate > limits.FRAMES_A_SECOND:
        most = f"{limits.FRAMES_A_SECOND:,}"
        problems.add(
            ("radios",), f"they would send {rate:,.0f} frames a second; the limit is {most}."
        )
    numbers = {name: number for number, name in enumerate(carriers)}
    all_settings = np.zeros(len(radios), RADIO)
    # Draws go by a radio's number, which one that is installed later must not shift.
    listed = sorted(radios.values(), key=lambda radio: radio.installed)
    for settings, radio in zip(all_settings, listed, strict=True):
        _fill_in(settings, radio, numbers)
    setup = RadioSetup(all_settings, obstacles_in(plan, site), propagation.settings())
    return CheckedRadios(listed, setup, carriers, openings_in(plan, site))


def _check_meshes(radios: Collection[Radio], problems: Problems) -> None:
    faults: dict[KeyPath, str] = {}
    for radio in radios:
        spec, path = radio.spec, ("radios", radio.group)
        if radio.carrier and spec.role == "router":
            faults[*path, "role"] = "a radio that is carried cannot be a router. Take role out."
        elif spec.poll and not radio.poll_us:
            faults[*path, "poll"] = "only a sleepy or carried radio polls. Give it a battery."
        elif spec.children is not None and radio.mesh_role not in (None, "router"):
            faults[*path, "children"] = "only a hub or a router has children. Add role: router."
    fixed = Counter(r.spec.type for r in radios if r.spec.standard.mesh and not r.carrier)
    if max(fixed.values(), default=0) > limits.FIXED_MESH_RADIOS:
        most = f"{limits.FIXED_MESH_RADIOS:,}"
        faults["radios",] = f"a mesh may have at most {most} fixed radios. 802.15.4 may have more."
    for where, message in faults.items():
        problems.add(where, message)


def _frames_a_second(spec: RadioSpec) -> float:
    if spec.send is None:
        return 0
    return -(-spec.send.size // spec.standard.payload_bytes) * SECOND / spec.send.every


def _fill_in(settings: np.void, radio: Radio, numbers: Mapping[str, int]) -> None:
    spec, standard = radio.spec, radio.spec.standard
    settings["type"], settings["hub"] = standard.protocol_type, spec.hub
    settings["agent"] = FIXED if radio.carrier is None else numbers[radio.carrier]
    settings["floor"], settings["x"], settings["y"] = radio.spot or _NOWHERE
    settings["channel"], settings["queue"] = (
        spec.channel_number,
        spec.queue or standard.queue_frames,
    )
    settings["power"], settings["sensitivity"] = spec.power_dbm, spec.sensitivity_dbm
    for key in ("scan", "latency", "loss", "rate"):
        settings[key] = getattr(spec, key) or 0
    if not standard.access.wireless:
        settings["rate"] = spec.rate or standard.rates[-1].mbps
    if battery := spec.battery:
        settings["battery"] = battery.capacity * HOUR
        for key in ("sending", "receiving", "idle"):
            given = getattr(battery, key)
            settings[key] = getattr(standard, f"{key}_ma") if given is None else given
        if spec.hub or radio.mesh_role in ("router", "end_device"):
            settings["idle"] = settings["receiving"]


class _RadioChecker:
    """Expands each entry of `radios` into its radios, and checks what they refer to."""

    def __init__(
        self, site: Site, hosts: RadioCarriers, carriers: list[str], problems: Problems
    ) -> None:
        self.site, self.hosts, self.problems = site, hosts, problems
        self.carriers = set(carriers)
        self.taken: set[tuple[str, str]] = set()

    def sensors(self, spec: RadioSpec, named: set[str], path: KeyPath) -> list[str]:
        known, found = self.site.sensors, []
        for name in spec.sensors:
            if name == "all" and name not in known:
                found += [sensor for sensor in known if sensor not in named]
            elif name in known:
                found.append(name)
            else:
                self.problems.unknown((*path, "sensors"), "sensor", name, known)
        for name in found:
            self._take("sensor", name, (*path, "sensors"))
        return found

    def radios(
        self, name: str, spec: RadioSpec, sensors: list[str], path: KeyPath
    ) -> Iterator[Radio]:
        if spec.carrier in self.hosts.groups:
            if sensors or spec.node:
                self.problems.add(path, "the radios of a whole group take no sensors or node.")
            for number, member in enumerate(self.hosts.groups[str(spec.carrier)], 1):
                if int(number * spec.share + 1e-9) > int((number - 1) * spec.share + 1e-9):
                    yield Radio(f"{name}{number}", name, spec, carrier=member)
        elif spec.carrier in self.carriers:
            yield Radio(name, name, spec, carrier=spec.carrier, sensors=sensors)
        elif spec.carrier is not None:
            known = [*self.hosts.groups, *self.hosts.movers[:1_000], *self.site.agents[:1_000]]
            self.problems.unknown(
                (*path, "carrier"), "person, crowd, thing or drone", spec.carrier, known
            )
        elif spec.at is not None:
            with self.problems.at((*path, "at")):
                yield Radio(name, name, spec, self.site.spot(spec.at, spec.floor), sensors=sensors)
        elif not spec.sensors:
            yield Radio(name, name, spec)
        else:
            devices: dict[str, list[str]] = {}
            for sensor in sensors:
                devices.setdefault(self.site.sensed[sensor].device or sensor, []).append(sensor)
            single = len(devices) == 1 and sensors == spec.sensors
            if spec.node and not single:
                self.problems.add(path, "a radio for a node needs one place. Give it at.")
            for members in devices.values():
                sensor = members[0]
                own = name if single else f"{name}.{sensor}"
                wearer = self.site.sensed[sensor].wearer
                spot = None if wearer else self.site.spot_of_sensor(sensor)
                yield Radio(own, name, spec, spot, wearer, members, self.hosts.sensors[sensor])

    def check(self, spec: RadioSpec, specs: Collection[RadioSpec], path: KeyPath) -> None:
        if spec.node is not None:
            self._take("node", spec.node, (*path, "node"))
            if spec.node not in self.hosts.nodes:
                self.problems.unknown(
                    (*path, "node"), "simulated node", spec.node, self.hosts.nodes
                )
        access = spec.standard.access
        needs_hub = access.wireless and (spec.sensors or spec.node or spec.send)
        if needs_hub and not self.problems.broken_names:
            # Radios that only advertise may be there only to be scanned.
            listens = (
                o.type == spec.type and (o.hub or (o.scan and not access.two_way)) for o in specs
            )
            if not any(listens):
                self.problems.add(
                    path, f"nothing would receive it. Add a {spec.type} radio with hub: true."
                )
        for number, outage in enumerate(spec.outages):
            if problem := outage.too_early(self.site.calendar):
                self.problems.add((*path, "outages", number), problem)

    def _take(self, kind: str, name: str, path: KeyPath) -> None:
        if (kind, name) in self.taken:
            self.problems.add(path, f"the {kind} {quoted(name)} has a radio already.")
        self.taken.add((kind, name))
