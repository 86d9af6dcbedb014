"""Brings the residents' models up to date when an edit hands a run over to a new world."""

from collections.abc import Sequence

from dwellsim.core.specs.episodes import FOREVER
from dwellsim.people.door_queues import DoorQueues, PlannedPassages
from dwellsim.people.item_tracker import ItemTracker
from dwellsim.people.person import Person
from dwellsim.people.pets import Pet
from dwellsim.people.resident import Resident
from dwellsim.people.seats import Seating
from dwellsim.space.bottlenecks import on_the_way
from dwellsim.space.tiles import OUTSIDE
from dwellsim.world.handover import Handover


def carry_over_people(residents: Sequence[Resident], handover: Handover) -> None:
    for resident in residents:
        if handover.is_new(resident):
            _start(resident, handover)
            continue
        old: Person = handover.earlier[resident][0].person
        new = resident.person
        moved = {field: getattr(new, field) for field in ("member", "displacements", "chances")}
        handover.require_same(old._replace(**moved), new, f"what {new.name} does")
        resident.displaced_at = min((each.time for each in resident.displacements), default=FOREVER)
    stayers = [each for each in residents if not handover.is_new(each)]
    for seating in handover.all_of(Seating):
        handover.restart(seating)
    for queues in filter(handover.is_new, handover.all_of(DoorQueues)):
        _announce_walks(stayers, handover)
        handover.restart(queues)
    for tracker in filter(handover.is_new, handover.all_of(ItemTracker)):
        tracker.whereabouts.tile_of[:] = OUTSIDE
        tracker.whereabouts.reached, movement = handover.present.recent_movement()
        tracker.whereabouts.add(tracker.whereabouts.reached, movement)
        handover.restart(tracker)


def _start(resident: Resident, handover: Handover) -> None:
    """Someone who is yet to join keeps up with what their script tests, and a pet with doors."""
    knowledge, switched = resident.knowledge, handover.present.switched
    for key in resident.person.keys:
        if key[0] == "sensor" and key[2] in (values := handover.latest.taken(key[1])):
            knowledge.learn(key, values[key[2]], handover.now - 1)
        elif key[0] == "fixture" and key[1] in switched:
            knowledge.learn(key, float(switched[key[1]].on), handover.now - 1)
    if isinstance(resident, Pet):
        resident.notice_doors(handover.switches())
    handover.restart(resident)


def _announce_walks(residents: Sequence[Resident], handover: Handover) -> None:
    """Someone who was alone has told nobody of the doors on their way."""
    for resident in residents:
        plan, steps, numbers = resident.body.ways
        passages = on_the_way(resident.body.segments, plan.frame, steps, numbers)
        if ahead := [each for each in passages if each[0] > handover.now]:
            resident.passes_until = ahead[-1][0]
            walk = PlannedPassages(resident.name, resident.walk_serial, ahead)
            resident.say(resident.passages, walk)
            handover.restart(resident)
