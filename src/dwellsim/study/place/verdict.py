"""A placement's answer in plain words, how far to trust it, and what to do next."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from dwellsim.core.errors import counted, some
from dwellsim.scenario import Scenario
from dwellsim.study.findings import NextStep, Verdict
from dwellsim.study.place.proposals import CLOSE, FAR, Proposal

_FEWEST_SEEDS, _ROOMS_SAID = 3, 6
ADOPT = NextStep(
    do="adopt", label="Open as a scenario", words="Run the scenario with the new devices in it."
)
_LONGER = NextStep(
    do="repeat",
    label="Change the placement",
    words="Give the scenario people who move, or make the trial runs longer.",
)


def verdict_on(scenario: Scenario, proposals: Sequence[Proposal]) -> Verdict:
    """The verdict on the proposals. `scenario` has the new devices."""
    seeds = proposals[0].scores.shape[1]
    trust = f"It was tried on {counted(seeds, 'simulated run')} that the search had not seen"
    trust += ", which is too few to judge by." if seeds < _FEWEST_SEEDS else "."
    useful = [each for each in proposals if each.scores[-1, :, 0].any()]
    return Verdict(
        answer=" ".join(_answer(scenario, each) for each in proposals),
        trust=" ".join([trust, *map(_comparison, useful)]),
        step=ADOPT if useful else _LONGER,
    )


def rooms_of(scenario: Scenario, proposal: Proposal) -> list[str | None]:
    """The room of each new device."""
    plan = scenario.plan
    entries: Iterable[Any] = proposal.task.entries(proposal.chosen).values()
    tiles = (plan.frame.under(each.get("floor", 0), *each["at"]) for each in entries)
    return [plan.layout.room_name(int(tile)) for tile in tiles]


def _answer(scenario: Scenario, proposal: Proposal) -> str:
    task, (benefit, *shares) = proposal.task, proposal.scores[-1].mean(axis=0)
    devices = counted(len(proposal.chosen), f"new {task.noun}")
    if not benefit:
        return f"No good place was found for {devices}: in the trial runs, none was of any use."
    counts = Counter(room or "no room" for room in rooms_of(scenario, proposal))
    rooms = some([f"{count} in {room}" for room, count in counts.items()], _ROOMS_SAID)
    results = " and ".join(
        f"{s:.0%} for {part}" for part, s in zip(task.parts, shares, strict=True)
    )
    kept = "With those that stay, it" if task.existing.staying else "It"
    words = f"The best layout found for {devices} has {rooms}. {kept} scores {results}."
    if proposal.enough < len(proposal.chosen):
        words += f" With {proposal.enough or 'no new one'}, it would do about as well."
    return words


def _comparison(proposal: Proposal) -> str:
    """How the proposal did against its best rival, and against the search's estimate."""
    own = proposal.scores[-1, :, 0]
    name, scores = max(proposal.rivals.items(), key=lambda rival: rival[1][:, 0].mean())
    lead, subject = own.mean() - scores[:, 0].mean(), f"The layout of {proposal.task.noun}s"
    if lead > CLOSE:
        wins = int((own > scores[:, 0]).sum())
        words = f"{subject} beat its nearest rival, {name}, in {wins} of {len(own)}."
    else:
        words = f"{subject} did {'worse than' if lead < -CLOSE else 'no better than'} {name}."
    if proposal.estimates[-1] > own.mean() + FAR:
        words += " It fell short of what the search expected, so longer runs may find a better one."
    return words
