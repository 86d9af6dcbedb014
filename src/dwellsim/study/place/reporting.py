"""Puts a proposal into words, tables and files."""

import base64
import csv
import io
from collections.abc import Iterator, Sequence
from typing import Any

from dwellsim.core.blocks import PictureBlock, TableBlock, table
from dwellsim.core.errors import counted, some
from dwellsim.scenario import Scenario
from dwellsim.study.findings import HUBS_STEM, PLACEMENT_ENDINGS, SENSORS_STEM, Findings
from dwellsim.study.place.hubs import HubTask
from dwellsim.study.place.pictures import curve_figure, layout_figure
from dwellsim.study.place.proposals import CLOSE, FAR, Proposal
from dwellsim.study.place.verdict import rooms_of


def report(findings: Findings, scenario: Scenario, proposal: Proposal) -> dict[str, bytes]:
    """Add a proposal to the findings, and return its files. `scenario` has the new devices."""
    task = proposal.task
    title = f"{task.noun[0].upper()}{task.noun[1:]}s"
    findings.notes += _notes(proposal)
    findings.tables += [_devices(title, scenario, proposal), _rivals(title, proposal)]
    columns = ["devices", "benefit", *task.parts, "worst seed", "best seed", "expected"]
    curve = [
        [count, *scores.mean(axis=0), scores[:, 0].min(), scores[:, 0].max(), estimate]
        for count, scores, estimate in zip(
            proposal.counts, proposal.scores, proposal.estimates, strict=True
        )
    ]
    about = "Each number has a layout of its own. The last column is the search's estimate."
    rows = [[count, *map(_percent, shares)] for count, *shares in curve]
    findings.tables.append(table(f"{title}: benefit by number", columns, rows, about))
    pictures = [
        PictureBlock.drawn(f"{title}: the layout", "", lambda: layout_figure(scenario, proposal)),
        PictureBlock.drawn(f"{title}: the curve", task.meaning, lambda: curve_figure(proposal)),
    ]
    findings.pictures += pictures
    contents = [*(base64.b64decode(picture.png) for picture in pictures), _csv(columns, curve)]
    stem = HUBS_STEM if isinstance(task, HubTask) else SENSORS_STEM
    return dict(zip((stem + ending for ending in PLACEMENT_ENDINGS), contents, strict=True))


def _notes(proposal: Proposal) -> Iterator[str]:
    task, benefits = proposal.task, proposal.scores[..., 0].mean(axis=1)
    staying, going, named = task.existing
    count, benefit = len(proposal.chosen), benefits[-1]
    beside = f" beside the {len(staying)} already there" if staying else ""
    rivals = {name: scores[:, 0].mean() for name, scores in proposal.rivals.items()}
    yield (
        f"With {counted(count, f'new {task.noun}')}{beside}, the benefit is "
        f"{_percent(benefit)}. "
        + "; ".join(f"{name}: {_percent(theirs)}" for name, theirs in rivals.items()).capitalize()
        + "."
    )
    yield task.meaning
    for name, theirs in rivals.items():
        if theirs > benefit + CLOSE:
            yield f"On these seeds, {name} did better than the proposal."
    if proposal.estimates[-1] > benefit + FAR:
        yield (
            f"The search expected {_percent(proposal.estimates[-1])}. Either it saw too little, "
            "and longer runs would help, or faults or load take their toll."
        )
    if (enough := proposal.enough) < count:
        yield f"Fewer would do as well, to within half a point: {enough} instead of {count}."
    if going:
        yield f"Replaced: {some(going)}."
    if named and isinstance(task, HubTask):
        yield f"The scenario relies on these names, so new hubs take them over: {some(named)}."
    elif named:
        yield f"These stay and count, since the scenario names them elsewhere: {some(named)}."


def _devices(title: str, scenario: Scenario, proposal: Proposal) -> TableBlock:
    entries: dict[str, Any] = proposal.task.entries(proposal.chosen)
    key = "channel" if isinstance(proposal.task, HubTask) else "facing"
    rows = []
    for (name, entry), room in zip(entries.items(), rooms_of(scenario, proposal), strict=True):
        floor = entry.get("floor", 0)
        usual = "all round" if key == "facing" else None
        rows.append([name, room, floor, *map(str, entry["at"]), entry.get(key, usual)])
    return table(title, ["name", "room", "floor", "x", "y", key], rows)


def _rivals(title: str, proposal: Proposal) -> TableBlock:
    own = proposal.scores[-1]
    rows = [["the proposal", *map(_percent, own.mean(axis=0)), ""]]
    for name, scores in proposal.rivals.items():
        wins = f"{(own[:, 0] > scores[:, 0]).sum()} of {len(own)} seeds"
        rows.append([name, *map(_percent, scores.mean(axis=0)), wins])
    columns = ["layout", "benefit", *proposal.task.parts, "the proposal is better on"]
    about = "The grid and the random layout are those that the search's estimate likes best."
    return table(f"{title}: on fresh seeds", columns, rows, about)


def _csv(columns: Sequence[str], curve: Sequence[Sequence[Any]]) -> bytes:
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(column.replace(" ", "_") for column in columns)
    writer.writerows([count, *(f"{abs(s):.4f}" for s in shares)] for count, *shares in curve)
    return text.getvalue().encode()


def _percent(share: float) -> str:
    return f"{100 * abs(share):.1f} %"  # rounding may leave an estimate just below 0
