"""Checks the crowds, radios, alerts, simulators and end conditions against the building."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dwellsim.cosim.roster import RADIO
from dwellsim.errors import KeyPath, Problems, nearest, quoted
from dwellsim.fire import Fire
from dwellsim.fleet.census import Census
from dwellsim.messages.home import CONNECTED, DANGER, DISCONNECTED
from dwellsim.nodes.network import Equipment
from dwellsim.nodes.topics import check_filter
from dwellsim.people.crowds.casting import Crowds, cast_crowds, members_of
from dwellsim.people.things import Portable, by_name
from dwellsim.radio.alerts import Alert, check_alerts
from dwellsim.radio.drones import routes_of
from dwellsim.radio.fitting import Fitted, Hosts, fit
from dwellsim.scenario.ending import Conditions, check_until
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.space.site import Site, Spot
from dwellsim.specs.episodes import offset_of


class Premises(NamedTuple):
    site: Site
    crowds: Crowds | None
    radios: Fitted | None
    routes: dict[str, list[Spot]]
    things: list[Portable]
    alerts: list[Alert]
    until: Conditions | None


def check_premises(
    spec: ScenarioSpec, site: Site, equipment: Equipment, things: list[Portable], problems: Problems
) -> Premises:
    """`site` has the residents as its agents, and gets the crowds and the radios."""
    members = members_of(spec.crowds, site.agents, problems)
    site = replace(site, agents=(*site.agents, *(n for names in members.values() for n in names)))
    routes, fitted = routes_of(spec.drones, site, problems), None
    others = {*routes, *members, *site.agents[len(spec.people) :]}
    for name, (first, *_) in by_name(things).items():
        if name in others:
            message = f"{quoted(name)} names a crowd, its member or a drone too. Rename one."
            problems.add(("things", first.group), message)
    if spec.radios:
        nodes: Collection[str] = equipment.simulated()
        sensors = {n: offset_of(s.installed or 0, site.calendar) for n, s in spec.sensors.items()}
        counted = (
            (name, group) for name, group in by_name(things).items() if group[0].name != name
        )
        groups = {name: [each.name for each in group] for name, group in counted}
        hosts = Hosts(members | groups, [*routes, *(each.name for each in things)], nodes, sensors)
        fitted = fit(spec.radios, spec.propagation, spec.plan, site, hosts, problems)
        site = replace(site, radios={radio.name: radio.spot for radio in fitted.radios})
    crowds = cast_crowds(spec.crowds, spec.plan, site, problems)

    def topic_of(given: str) -> str:
        return equipment.topics.given(check_filter(given))

    radios = fitted.radios if fitted else []
    alerts = check_alerts(
        spec.alerts, spec.radios, radios, site, equipment.sensors, topic_of, problems
    )
    for name, simulator in spec.simulators.items():
        with problems.at(("simulators", name)):
            if name == RADIO:
                raise ValueError(f"the name {quoted(name)} is kept for --cosim {RADIO}=ns3.")
            simulator.check(site)
    if not spec.people and all(isinstance(each, Fire) for each in spec.simulators.values()):
        _check_messages(spec, problems)
    coming = np.zeros(len(site.agents), np.bool_)
    coming[: len(spec.people)] = [person.joins is not None for person in spec.people.values()]
    if crowds:
        comes, sizes = zip(*((group.comes, group.size) for group in crowds.groups), strict=True)
        coming[crowds.rules.first_agent :] = np.repeat(comes, sizes)
    until = (
        check_until(spec.until, site, equipment.sensors, coming, problems) if spec.until else None
    )
    return Premises(site, crowds, fitted if radios else None, routes, things, alerts, until)


def check_names_apart(premises: Premises, fleet: Census | None, problems: Problems) -> None:
    """In the rows of carried things, one name must not stand for two things, places or carriers."""
    if not premises.things:
        return
    rooms, places = premises.site.plan.layout.rooms, set(fleet.place_names if fleet else ())
    theirs = {name for group in (fleet.things if fleet else ()) for name in group.names()}
    clashes: list[tuple[KeyPath, str, str]] = [
        *(
            (("things", t.group), t.name, "thing of the fleet")
            for t in premises.things
            if t.name in theirs
        ),
        *((("plan", "rooms", n), n, "place of the fleet") for n in rooms if n in places),
        *((("people", n), n, "place") for n in premises.site.agents if n in rooms or n in places),
    ]
    for path, name, what in clashes:
        problems.add(path, f"{quoted(name)} names a {what} too. Rename one.")


def _check_messages(spec: ScenarioSpec, problems: Problems) -> None:
    """Nothing inside sends others. One from outside may have any name that is not a near miss."""
    known = [*spec.alerts, CONNECTED, DISCONNECTED, DANGER]
    for name, crowd in spec.crowds.items():
        for message in crowd.on:
            if message not in known and nearest(message, known):
                problems.unknown(("crowds", name, "on", message), "message", message, known)
