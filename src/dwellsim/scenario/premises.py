"""Checks the crowds, radios, alerts, simulators and end conditions against the building."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dwellsim.alerts.sender import Alert, check_alerts
from dwellsim.core.errors import Problems, quoted
from dwellsim.core.specs.episodes import offset_of
from dwellsim.crowds.checks import CheckedCrowds, cast_crowds, members_of
from dwellsim.nodes.network import CheckedNodes
from dwellsim.nodes.topics import check_filter
from dwellsim.people.items import Item, by_name
from dwellsim.radio.checks import CheckedRadios, RadioCarriers, fit
from dwellsim.radio.drones import routes_of
from dwellsim.scenario.ending import EndConditions, check_until
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.simulators.outside.addresses import RADIO
from dwellsim.space.site import Site, Spot


class Premises(NamedTuple):
    site: Site
    crowds: CheckedCrowds | None
    radios: CheckedRadios | None
    routes: dict[str, list[Spot]]
    things: list[Item]
    alerts: list[Alert]
    until: EndConditions | None


def check_premises(
    spec: ScenarioSpec, site: Site, equipment: CheckedNodes, things: list[Item], problems: Problems
) -> Premises:
    """`site` has the residents as its agents, and gets the crowds and the radios."""
    members = members_of(spec.crowds, site.agents, problems)
    site = replace(site, agents=(*site.agents, *(n for names in members.values() for n in names)))
    routes, fitted = routes_of(spec.drones, site, problems), None
    sensors = {n: offset_of(s.installed or 0, site.calendar) for n, s in spec.sensors.items()}
    site = replace(site, installations=sensors)
    if spec.radios:
        nodes: Collection[str] = equipment.simulated()
        counted = (
            (name, group) for name, group in by_name(things).items() if group[0].name != name
        )
        groups = {name: [each.name for each in group] for name, group in counted}
        hosts = RadioCarriers(
            members | groups, [*routes, *(each.name for each in things)], nodes, sensors
        )
        fitted = fit(spec.radios, spec.propagation, spec.plan, site, hosts, problems)
        spots = {radio.name: radio.spot for radio in fitted.radios}
        installations = sensors | {radio.name: radio.installed for radio in fitted.radios}
        site = replace(site, radios=spots, installations=installations)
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
                raise ValueError(f"the name {quoted(name)} is kept for ns-3. Choose another.")
            simulator.check(site)
    coming = np.zeros(len(site.agents), np.bool_)
    coming[: len(spec.people)] = [person.joins is not None for person in spec.people.values()]
    if crowds:
        comes, sizes = zip(*((group.comes, group.size) for group in crowds.groups), strict=True)
        coming[crowds.rules.first_agent :] = np.repeat(comes, sizes)
    until = (
        check_until(spec.until, site, equipment.sensors, coming, problems) if spec.until else None
    )
    return Premises(site, crowds, fitted if radios else None, routes, things, alerts, until)
