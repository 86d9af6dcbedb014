"""Shows the crowds of a stored run."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dwellsim.core.blocks import PageBlock
from dwellsim.world.results import LayerResults, ReportContext, listed_lines


class CrowdsResults(LayerResults):
    """What the terminal, comparisons and the report say of the crowds."""

    def lines(self) -> dict[str, str]:
        return {"crowds": listed_lines(self.summary.get("crowds", {}), _crowd)}

    def figures(self) -> Iterator[tuple[str, float | None]]:
        for name, crowd in self.entries("crowds"):
            yield f"{name}: people", crowd["count"]
            yield f"{name}: left", crowd["left"] or None
            yield f"{name}: overcome", crowd["overcome"] or None
            yield f"{name}: last out (s)", crowd["last_out_s"]

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.crowds.report import blocks

        return blocks(report)


def _crowd(crowd: Mapping[str, Any]) -> str:
    parts = [f"{crowd['count']:,} {'person' if crowd['count'] == 1 else 'people'}"]
    if crowd["left"]:
        parts.append(f"{crowd['left']:,} left, the last {crowd['last_out_s']:.1f} s into the run")
    return ", ".join(parts + [f"{crowd['overcome']:,} overcome"] * bool(crowd["overcome"]))
