"""Proposes a network for a target, and has the simulation check it."""

from collections.abc import Callable
from typing import NamedTuple

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.options.studies import PlaceOptions
from dwellsim.radio import RadioStandard
from dwellsim.radio.layer import RadioLayer
from dwellsim.radio.room_coverage import WELL_COVERED
from dwellsim.scenario import Scenario
from dwellsim.study.place.drafts import ScenarioDraft
from dwellsim.study.place.network_check import NetworkCheck, NetworkCheckResult
from dwellsim.study.place.network_search import Network
from dwellsim.study.place.network_task import NetworkTarget, NetworkTask

#: While shadowing breaks the target, links must be this much stronger in the next try.
_FURTHER_DB, _MOST_TRIES = 3, 5


class NetworkProposal(NamedTuple):
    """A network, the scenario that has it, and what the checks found."""

    task: NetworkTask
    new: Network
    draft: ScenarioDraft
    scenario: Scenario
    #: How far above the sensitivity the mean signal of each link is at least.
    margin_db: float
    #: Whether a mesh was planned without routers, as it would need too many.
    only_hubs: bool
    #: On the seeds by which the margin was chosen, and on others. Where the seed makes no
    #: difference, there is one check.
    known: list[NetworkCheckResult]
    fresh: list[NetworkCheckResult]

    def faults(self, result: NetworkCheckResult) -> int:
        """How many rooms and devices miss the target."""
        uncovered = result.uncovered(self.task.target.share)
        return int(uncovered.any(axis=0).sum() + result.cut_off().any(axis=0).sum())

    @property
    def is_too_large(self) -> bool:
        """Whether a mesh could not have all its new routers at once."""
        mesh, count = self.task.standard.mesh, len(self.new.radios) + len(self.task.own.kept_hubs)
        return bool(mesh and self.new.routers and count > mesh.most_routers)

    @property
    def lacks_routers(self) -> bool:
        """Whether a mesh's limit of routers may be why it misses the target."""
        return self.is_too_large or any(each.at_limit and self.faults(each) for each in self.known)

    @property
    def worst(self) -> NetworkCheckResult:
        """The check on the first seed; or on another known one, if only that fails."""
        return next((each for each in self.known if self.faults(each)), self.known[0])


def target_of(
    options: PlaceOptions, scenario: Scenario, standard: type[RadioStandard]
) -> NetworkTarget:
    """With a budget of routers and no target, they serve all that there is to serve."""
    name, checked = standard.name, scenario.layer(RadioLayer).radios
    if not standard.mesh and (options.routers or options.access_points):
        option = Option.ROUTERS if options.routers else Option.ACCESS_POINTS
        advice = (
            f"Choose a mesh ({Option.RADIO.set_to('thread')})."
            if options.routers
            else "Give either their number or a target."
        )
        raise InputError.at(option, f"{name} has hubs only, and no routers. {advice}")
    spares_hubs = bool(options.redundant and standard.mesh and standard.mesh.keeps_to_hub)
    if options.redundant and options.access_points == 1 and not (options.keep or spares_hubs):
        raise InputError.at(Option.ACCESS_POINTS, "to outlast a failure, a mesh needs two hubs.")
    stations = [r for r in (checked.radios if checked else ()) if not r.spec.hub and r.spot]
    has_devices = any(radio.spec.standard is standard for radio in stations)
    has_rooms = bool(scenario.plan.layout.rooms)
    rooms = options.target in ("rooms", "both") or (not options.target and has_rooms)
    devices = options.target in ("devices", "both") or (not options.target and has_devices)
    if not has_rooms and (rooms or not devices):
        raise InputError.at(scenario.file, "this plan has no rooms to cover. Give it some.")
    if devices and not has_devices:
        raise InputError.at(
            Option.TARGET,
            f"the scenario has no fixed {name} device to connect. To give each sensor one, add "
            f"`net: {{type: {name}, sensors: all, battery: 2400}}` under `radios`. For devices "
            "that are carried, or not yet planned, cover the rooms "
            f"({Option.TARGET.set_to('rooms')}).",
        )
    share = WELL_COVERED if options.share is None else options.share
    return NetworkTarget(
        rooms,
        devices,
        options.redundant,
        share,
        options.access_points,
        options.routers,
        spares_hubs,
    )


def propose_network(
    task: NetworkTask, seed: int, seeds: int, say: Callable[[str], object]
) -> NetworkProposal:
    """Search, and check. If the check fails where the search saw no fault, search again.

    The next search asks more of the links. If a mesh has run out of routers, it uses only hubs.
    """
    target, tries = task.target, list[tuple[NetworkProposal, NetworkCheck]]()
    varies = bool(target.devices or task.standard.mesh) and not target.routers
    devices = [radio.name for radio in task.own.devices] if target.devices else []
    margin_db, only_hubs = task.margin_db, False
    for _ in range(_MOST_TRIES if varies else 1):
        say(f"searching, with links {margin_db:g} dB above the sensitivity")
        new = task.best(margin_db, seed, only_hubs)
        draft = task.equipped(new)
        proposal = NetworkProposal(task, new, draft, draft.load(), margin_db, only_hubs, [], [])
        say("checking by simulation")
        check = NetworkCheck(proposal.scenario, task.standard, devices, target, task.spares())
        proposal.known.extend(map(check.run, range(seed, seed + (seeds if varies else 1))))
        tries.append((proposal, check))
        *earlier, faults = (_all_faults(each) for each, _ in tries)
        if faults and proposal.lacks_routers and not (only_hubs or target.hubs):
            only_hubs = True
            continue
        is_hopeless = not (_varies(proposal) or task.search(margin_db, seed, only_hubs).meets(new))
        if is_hopeless or not faults or faults >= min(earlier[:-1], default=faults + 1):
            break
        margin_db += _FURTHER_DB
    proposal, check = min(tries, key=lambda each: _all_faults(each[0]))
    say("checking on fresh seeds")
    proposal.fresh.extend(map(check.run, range(seed + seeds, seed + 2 * seeds) if varies else ()))
    return proposal


def _all_faults(proposal: NetworkProposal) -> int:
    return sum(map(proposal.faults, proposal.known)) + proposal.is_too_large


def _varies(proposal: NetworkProposal) -> bool:
    """Whether its faults depend on the seed."""
    return len(set(map(proposal.faults, proposal.known))) > 1
