"""Shows the nodes and expectations of a stored run."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dwellsim.core.blocks import PageBlock
from dwellsim.core.errors import counted, some
from dwellsim.core.specs.durations import rough_duration
from dwellsim.world.results import MOST_LISTED, LayerResults, ReportContext, listed_lines


class NodesResults(LayerResults):
    """What the terminal, comparisons and the report say of the nodes and expectations."""

    def lines(self) -> dict[str, str]:
        verdicts = self.summary.get("expectations", {})
        return {
            "nodes": some(self.summary.get("nodes", []), MOST_LISTED),
            "outside": listed_lines(self.summary.get("outside", {}), _outside_node),
            "expected": "\n".join(
                f"{name}: {verdict_in_words(each)}" for name, each in verdicts.items()
            ),
        }

    def figures(self) -> Iterator[tuple[str, float | None]]:
        for name, verdict in self.entries("expectations"):
            yield f"{name}: misses", verdict["missed"]

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.nodes.report import blocks

        return blocks(report)


def _outside_node(node: Mapping[str, Any]) -> str:
    if not node["turned_up"]:
        return "NEVER TURNED UP; no status or output of it came from the broker"
    if not (node["times_offline"] or node["offline_at_end"]):
        return "never offline"
    seconds = node["offline_s"]
    length = rough_duration(seconds) if seconds >= 1 else "under 1s"
    times = f"OFFLINE {counted(node['times_offline'], 'time')}, {length} in all"
    if not node["times_offline"]:  # an incomplete run has not counted the last time
        return "OFFLINE at the end"
    return f"{times}, and still at the end" if node["offline_at_end"] else times


def verdict_in_words(verdict: Mapping[str, Any]) -> str:
    """How an expectation stands, from its entry in the summary."""
    checks = counted(verdict["checked"], "check")
    if verdict["missed"]:
        return f"UNMET, with {verdict['missed']:,} missed in {checks}"
    late = "; one trigger came too close to the end to judge" if verdict["waiting"] else ""
    if not verdict["met"]:
        so_far = f"passed {checks}" if verdict["checked"] else "was never put to the test"
        return f"UNMET, as it {so_far} and needs {counted(verdict['at_least'], 'check')}{late}"
    return (f"met in {checks}" if verdict["checked"] else "never put to the test") + late
