"""The head of the report: what the run is, how much it holds, and what it was expected to do."""

from collections.abc import Iterator

from dwellsim.core.blocks import CaveatBlock, CountsBlock, PageBlock, table
from dwellsim.export.report.context import RunReport
from dwellsim.nodes.results import verdict_in_words


def blocks(report: RunReport) -> Iterator[PageBlock]:
    run, summary = report.run, report.run.summary
    period = f"{run.start:%Y-%m-%d %H:%M} to {run.end:%Y-%m-%d %H:%M}, {run.timezone}."
    if logs := run.info.get("logs"):
        origin = f"Imported from {', '.join(logs)}. Its labels are those of the log."
    elif run.info.get("imported"):
        origin = f"Seed {run.seed}. Logged by deployed nodes."
    else:
        origin = f"Seed {run.seed}. Simulated data, labelled by the model."
    yield PageBlock(about=f"{period} {origin}")
    for note in filter(None, [*run.notes(), run.caveat()]):
        yield CaveatBlock(about=note)
    yield CountsBlock(counts={name: count for name, count in _counts(report).items() if count})
    if verdicts := summary.get("expectations"):
        rows = [
            [name, each["wanted"], each["checked"], each["missed"], verdict_in_words(each)]
            for name, each in verdicts.items()
        ]
        yield table("Expectations", ["Name", "Wants", "Checks", "Missed", "Verdict"], rows)


def _counts(report: RunReport) -> dict[str, int]:
    summary, rows = report.run.summary, report.run.summary.get("rows", {})
    return {
        "people": len(report.people()),
        "radios": sum(radio["count"] for radio in summary.get("radios", {}).values()),
        "packets": rows.get("packets", 0),
        "sensors": len(report.run.info["sensors"]),
        "samples" if "fleet" in summary else "readings": summary.get("readings", 0),
        "activities": rows.get("activities", 0),
        "nodes": len(summary.get("nodes", ())),
        "signals": rows.get("signals", 0),
        "incidents": rows.get("incidents", 0),
    }
