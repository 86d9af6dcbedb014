"""Puts a proposed network into words, tables and a picture."""

import base64
from collections.abc import Iterator
from typing import Any

import numpy as np

from dwellsim.core.blocks import PictureBlock, TableBlock, percent, table
from dwellsim.core.errors import counted, some
from dwellsim.radio.planning_report import WELL_DELIVERED
from dwellsim.study.findings import HUBS_STEM, Findings, NextStep, Verdict
from dwellsim.study.place.network_check import PACKETS, NetworkCheckResult
from dwellsim.study.place.network_picture import network_figure
from dwellsim.study.place.network_task import APART_M
from dwellsim.study.place.networks import NetworkProposal
from dwellsim.study.place.verdict import ADOPT

_NAMED = 8
_CHANGE = NextStep(
    do="repeat",
    label="Change the placement",
    words="The scenario has the best network that was found. Ask for less, or allow more hubs.",
)


def report_network(findings: Findings, proposal: NetworkProposal) -> dict[str, bytes]:
    """Add a network to the findings, and return its files."""
    target, worst = proposal.task.target, proposal.worst
    missed = " ".join(_misses(proposal, worst))
    answer = f"{_devices(proposal)}, {_aim(proposal)}."
    if missed:
        short = "some are left out" if target.routers else "the target is not met"
        answer = f"{_devices(proposal)}, {short}. {missed}"
    if target.spares_hubs:
        standard = proposal.task.standard
        answer += (
            f" A {standard.hub_noun} remains a single point of failure: {standard.title} devices "
            "stay with the one that they joined."
        )
    failed = bool(missed) and not target.routers
    if failed:
        findings.failures.append(f"The target was not met. {missed}")
    verdict = Verdict(answer=answer, trust=_trust(proposal), step=_CHANGE if failed else ADOPT)
    if before := findings.verdict:
        verdict.answer, verdict.trust = (
            f"{before.answer} {answer}",
            f"{before.trust} {verdict.trust}",
        )
    findings.verdict = verdict
    findings.notes += _notes(proposal)
    findings.tables += [_new_radios(proposal), _cases(proposal, worst)]
    findings.tables += [_faults(proposal, worst)] if proposal.faults(worst) else []
    picture = PictureBlock.drawn("The network", "", lambda: network_figure(proposal))
    findings.pictures.append(picture)
    return {f"{HUBS_STEM}.png": base64.b64decode(picture.png)}


def _devices(proposal: NetworkProposal) -> str:
    task, (hubs, routers) = proposal.task, proposal.new
    parts = [counted(len(hubs), f"new {task.standard.hub_noun}")] if hubs else []
    parts += [counted(len(routers), "router" if hubs else "new router")] if routers else []
    beside = f" beside the {len(task.kept)} already there" if task.kept and parts else ""
    return f"With {' and '.join(parts) or 'no new radio'}{beside}"


def _aim(proposal: NetworkProposal) -> str:
    task, target = proposal.task, proposal.task.target
    rooms = f"every room is covered by {task.standard.title} at {task.threshold_dbm:g} dBm"
    aims = [rooms] * target.rooms
    aims += [f"every {task.standard.title} device is connected"] * target.devices
    which = "one router" if target.spares_hubs else "one"
    return " and ".join(aims) + f", and still so if any {which} fails" * target.redundant


def _misses(proposal: NetworkProposal, result: NetworkCheckResult) -> Iterator[str]:
    if proposal.is_too_large:
        yield f"{proposal.task.standard.title} cannot have so many routers at once."
    for names, missed, words in _kinds(proposal, result):
        always, after_failure = missed[0], missed.any(axis=0) & ~missed[0]
        for chosen, when in ((always, ""), (after_failure, " if a certain radio fails")):
            if listed := [name for name, own in zip(names, chosen, strict=True) if own]:
                yield f"{words}{when}: {some(listed, _NAMED)}."


def _kinds(
    proposal: NetworkProposal, result: NetworkCheckResult
) -> list[tuple[list[str], Any, str]]:
    return [
        (result.rooms, result.uncovered(proposal.task.target.share), "Not covered"),
        (result.devices, result.cut_off(), "Not connected"),
    ]


def _trust(proposal: NetworkProposal) -> str:
    task, worst = proposal.task, proposal.worst
    failures, serving = len(worst.failed) - 1, len(worst.serving)
    radios = "hubs and routers" if task.standard.mesh else "hubs"
    if task.target.spares_hubs:
        radios, serving = "routers", serving - len(proposal.new.hubs) - len(task.own.kept_hubs)
    words, which = "This was checked by simulation", "each" if failures == serving else failures
    words += f", also with {which} of the {serving} {radios} failed in turn." if failures else "."
    if not proposal.fresh:
        return words
    known, fresh = (
        f"{sum(not proposal.faults(each) for each in results)} of {len(results)}"
        for results in (proposal.known, proposal.fresh)
    )
    words += (
        f" Each seed draws other shadowing. The target held on {known} seeds that the search "
        f"went by, and on {fresh} that it had not seen"
    )
    most = max(map(proposal.faults, proposal.fresh))
    what = "room or device" if most == 1 else "rooms or devices"
    return words + (f", where at most {most} {what} missed it." if most else ".")


def _notes(proposal: NetworkProposal) -> Iterator[str]:
    task, target, mesh = proposal.task, proposal.task.target, proposal.task.standard.mesh
    if target.rooms:
        yield (
            f"A room is covered if {100 * target.share:g} % of it has a mean signal of "
            f"{task.threshold_dbm:g} dBm or more."
        )
    if target.devices:
        share = f"{100 * WELL_DELIVERED:g} %"
        yield f"A device is connected if at least {share} of its {PACKETS} test packets arrive."
    if mesh and mesh.keeps_to_hub and len(proposal.new.hubs) + len(task.own.kept_hubs) > 1:
        yield f"Each {task.standard.hub_noun} has a network of its own."
    if task.too_near is not None and task.too_near[np.ix_(*[list(proposal.new.radios)] * 2)].any():
        yield (
            f"Some new radios are less than {APART_M} m apart, as no other place was found for "
            "them. One fault may take both."
        )
    if proposal.fresh:
        yield f"Links were planned to be {proposal.margin_db:g} dB or more above the sensitivity."
    if not target.routers:
        yield f"The search tried {len(task.places):,} places. It may have missed a smaller network."
    if mesh and (proposal.lacks_routers or proposal.only_hubs):
        limit = f"{task.standard.title} allows only {mesh.most_routers} routers, hubs included."
        yield limit + " That was too few, so hubs alone meet the target." * proposal.only_hubs
    carried = [r.name for r in task.all if r.carrier and r.spec.standard is task.standard]
    if carried and not target.rooms:
        yield f"Left out, as they are carried: {some(carried, 4)}. Cover the rooms to serve them."
    if going := task.own.old_hubs + task.own.old_routers:
        yield f"Replaced: {some([radio.name for radio in going])}."
    if with_outages := [radio.name for radio in going if radio.spec.outages]:
        yield f"New radios keep the outages of {some(with_outages)}. The check has no outages."


def _new_radios(proposal: NetworkProposal) -> TableBlock:
    plan, rows = proposal.scenario.plan, []
    roles = proposal.task.standard.hub_noun, "router"
    for role, entries in zip(roles, proposal.task.entries(proposal.new), strict=True):
        for name, entry in entries.items():
            floor = entry.get("floor", 0)
            room = plan.layout.room_name(int(plan.frame.under(floor, *entry["at"])))
            rows.append([name, role, room, floor, *map(str, entry["at"]), entry.get("channel")])
    return table("New radios", ["name", "role", "room", "floor", "x", "y", "channel"], rows)


def _cases(proposal: NetworkProposal, result: NetworkCheckResult) -> TableBlock:
    columns, rows = ["failed"], [[name or "none"] for name in result.failed]
    titles = ("rooms covered", "worst room"), ("devices connected", "worst delivery")
    shares = result.covered, result.delivered
    for (names, missed, _), title, values in zip(
        _kinds(proposal, result), titles, shares, strict=True
    ):
        columns += title if names else ()
        for row, own, case in zip(rows if names else (), missed, values, strict=False):
            judged = int((~np.isnan(case)).sum())
            row += [f"{judged - own.sum()} of {judged}", percent(np.nanmin(case, initial=1))]
    return table("The check", columns, rows, f"From the simulation on seed {result.seed}.")


def _faults(proposal: NetworkProposal, result: NetworkCheckResult) -> TableBlock:
    rows, shares = [], (result.covered, result.delivered)
    for (names, missed, words), values in zip(_kinds(proposal, result), shares, strict=True):
        for number in np.flatnonzero(missed.any(axis=0)).tolist():
            causes = [str(result.failed[n]) for n in np.flatnonzero(missed[:, number])]
            when = "always" if missed[0, number] else f"without {some(causes, 3)}"
            rows.append([names[number], words.lower(), when, percent(np.nanmin(values[:, number]))])
    return table("What misses the target", ["room or device", "fault", "when", "at worst"], rows)
