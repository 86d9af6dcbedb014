"""Brings the radios up to date when an edit hands a run over to a new world."""

from copy import deepcopy
from heapq import heapify

import numpy as np

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.messages.movement import Movement
from dwellsim.radio.medium import BuiltInMedium
from dwellsim.radio.network import RadioNetwork
from dwellsim.radio.surroundings import RadioSurroundings
from dwellsim.world.handover import Handover
from dwellsim.world.merging import NeedsPast


def carry_over_radios(network: RadioNetwork, handover: Handover) -> None:
    """A radio that is yet to be installed has no state, so it stays as it is built."""
    running: RadioNetwork | None = (
        None if handover.is_new(network) else handover.earlier[network][1]
    )
    old, radios = running.checked.radios if running else [], network.checked.radios
    for before, after in zip(old, radios, strict=False):
        sensors = after.sensors[: len(before.sensors)]
        handover.require_same(before, after._replace(sensors=sensors), f"the radio {before.name}")
    for radio in radios[len(old) :]:
        is_followed = radio.carrier in (None, *handover.site.agents)
        is_early = radio.installed < handover.now + handover.lead or radio.spec.outages
        if is_early or radio.spec.node or not is_followed or network.lorawan:
            raise NeedsPast(f"the state of the radio {radio.name} is not known")
    outages, added = network.outages, network.medium.state.radios[len(old) :]
    # The new ones were switched off in the first instant.
    outages.edges = [edge for edge in outages.edges if edge[1] >= len(old) and edge[0]]
    added["off"], added["flat_at"] = 1, FOREVER
    if running:
        _take_medium(network.medium, running.medium)
        _renumber_carriers(network, running)
        earlier = deepcopy(running.outages)
        outages.outages, outages.begun = earlier.outages, earlier.begun
        outages.edges += earlier.edges
    heapify(outages.edges)
    if len(radios) > len(old):
        _show_present(network, running, handover)
    network.medium.state.clock["next_timer"] = handover.now
    network.reached = network.horizon = handover.now
    handover.restart(network)


def _take_medium(new: BuiltInMedium, old: BuiltInMedium) -> None:
    state, before = new.state, old.state
    if len(state.frames) != len(before.frames):
        raise NeedsPast("the medium has to keep more frames")
    for name in ("radios", "spares", "busy", "frames"):
        getattr(state, name)[: len(getattr(before, name))] = getattr(before, name)
    state.setup.obstacles[:], state.clock[:] = before.setup.obstacles, before.clock
    added = [poll for poll in state.polls.tolist() if poll[1] >= len(before.radios)]
    polls = np.array(sorted([*before.polls.tolist(), *added]), np.int64)
    new.state = state._replace(packets=before.packets.copy(), polls=polls)
    for number, weakened in enumerate(old.healer.weakened):
        new.healer.weakened[number] = dict(weakened)
        for pair in weakened:
            margin = float(old.healer.layouts[number].graph.margins_db[pair])
            new.healer.layouts[number].graph.set_margin(*pair, margin)


def _renumber_carriers(network: RadioNetwork, running: RadioNetwork) -> None:
    """A new person takes the number of the first item, and the items follow."""
    numbers = {name: number for number, name in enumerate(network.checked.carriers)}
    renumbered = np.array([numbers[name] for name in running.checked.carriers], np.int64)
    if network.lorawan and (renumbered != np.arange(len(renumbered))).any():
        raise NeedsPast("it changes the numbers of the items")
    network.medium.state.moves[renumbered] = running.medium.state.moves
    ahead = network.surroundings.itineraries.current()
    ahead["agent"] = renumbered[ahead["agent"]]


def _show_present(network: RadioNetwork, running: RadioNetwork | None, handover: Handover) -> None:
    """Tell the medium where the new carriers are, and a new medium which doors are open."""
    since, movement = handover.present.recent_movement()
    seen, state = RadioSurroundings(network.checked, handover.site), network.medium.state
    seen.move(since, movement)
    for switch in handover.switches():
        seen.switch(since, switch)
    begun, losses = seen.advance(since, handover.now)
    if running:
        known = running.surroundings
        begun = begun.compress(~np.isin(begun["agent"], np.flatnonzero(known.carries)))
        ahead = seen.itineraries.current()
        ahead = ahead.compress(~np.isin(ahead["agent"], np.flatnonzero(known.matters)))
        network.surroundings.move(handover.now, Movement(ahead))
    else:
        network.surroundings = seen
        state.setup.obstacles["loss"][losses["obstacle"]] = losses["loss"]
    state.moves[begun["agent"]] = begun  # of several for one agent, the last stays
