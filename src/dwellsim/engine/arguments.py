"""Checks the arguments of a run against its scenario: its duration and its outside simulators."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import timedelta
from typing import TYPE_CHECKING

from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.specs import LONGEST, parse_duration
from dwellsim.devs import DAY
from dwellsim.options.running import StartOptions
from dwellsim.radio.layer import RadioLayer
from dwellsim.scenario import Scenario
from dwellsim.world.outside import RADIO

if TYPE_CHECKING:
    from dwellsim.simulators.outside.process import OutsideProcess


def length_of(
    scenario: Scenario, duration: str | timedelta | None, may_be_endless: bool = False
) -> int | None:
    """The run's length in microseconds, or None if it ends with its last script."""
    length = scenario.spec.duration if duration is None else parse_duration(duration)
    if length is not None:
        return length
    if until := scenario.spec.until:
        return LONGEST if until.by_hand else DAY
    if why := _why_endless(scenario):
        if may_be_endless:
            return LONGEST
        raise InputError.at(scenario.file, why)
    return None


def _why_endless(scenario: Scenario) -> str | None:
    """Why its scripts would not end a run, and what to do; None if they would."""
    spec = scenario.spec
    people = [each for each in scenario.people if each.joins is None or each.comes_to_an_end]
    if not any(person.size.steps for person in people):
        if spec.crowds or spec.radios or spec.fleet:
            return f"nothing would end this run. Give it a duration ({Option.DURATION}), or until."
        return (
            "nobody has a script, so nothing would end this run. It needs one, or a duration. "
            f"(Give {Option.SCRIPT} or {Option.DURATION}.)"
        )
    for person in people:
        if not person.comes_to_an_end:
            return f"{person.name} goes on for ever. Give the run a duration ({Option.DURATION})."
    sizes = [person.size for person in people if math.isfinite(person.size.steps)]
    if any(size.waiting > LONGEST or size.steps > limits.INSTRUCTIONS for size in sizes):
        return (
            f"a script runs past the limit of {limits.YEARS} years or {limits.INSTRUCTIONS:,} "
            f"instructions. Shorten it, or give the run a duration ({Option.DURATION})."
        )
    return None


def outside_processes(
    scenario: Scenario, options: StartOptions
) -> AbstractContextManager[Mapping[str, "OutsideProcess"]]:
    """The outside simulators that `cosim` names, open for as long as the context lasts."""
    spec, cosim = scenario.spec, options.cosim or {}
    if not (cosim or spec.simulators):
        return nullcontext({})
    from dwellsim.simulators.outside.addresses import partners
    from dwellsim.simulators.outside.model import Outside

    if RADIO in cosim and any(
        r.battery for r in spec.radios.values() if r.standard.carried_outside()
    ):
        message = "ns-3 drains no batteries here. Take them out to use it."
        raise InputError.at(Option.COSIM.entry(RADIO, "ns3"), message)
    checked = scenario.layer(RadioLayer).radios
    for radio in checked.radios if checked and RADIO in cosim else ():
        standard = radio.spec.standard
        if standard.mesh and standard.carried_outside() and (radio.carrier or radio.poll_us):
            message = (
                f"ns-3 carries a {standard.title} mesh only if all its radios are fixed and awake, "
                f"and {radio.name} is not. Use the type 802.15.4, which is a star."
            )
            raise InputError.at(Option.COSIM.entry(RADIO, "ns3"), message)
    wanted = [name for name, each in spec.simulators.items() if isinstance(each, Outside)]
    return partners(wanted, checked is not None, cosim, options.cosim_timeout_s)
