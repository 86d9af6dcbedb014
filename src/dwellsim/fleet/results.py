"""Shows the fleet of a stored run."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dwellsim.core.blocks import PageBlock
from dwellsim.core.errors import counted
from dwellsim.world.results import LayerResults, ReportContext


class FleetResults(LayerResults):
    """What the terminal, comparisons and the report say of the fleet."""

    def lines(self) -> dict[str, str]:
        return {"fleet": _fleet(self.summary["fleet"])} if "fleet" in self.summary else {}

    def figures(self) -> Iterator[tuple[str, float | None]]:
        if fleet := self.summary.get("fleet"):
            yield "Things", fleet["things"]
            for event, count in fleet["events"].items():
                yield f"{event.capitalize()}s", count or None

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.fleet.report import blocks

        return blocks(report)


def _fleet(fleet: Mapping[str, Any]) -> str:
    levels = ", ".join(
        counted(fleet[f"{level}s"], level) for level in ("subspace", "thing", "sensor")
    )
    events = {name: count for name, count in fleet["events"].items() if count}
    kinds = ", ".join(f"{name} {count:,}" for name, count in events.items())
    return f"{levels}\n{counted(sum(events.values()), 'event')}: {kinds}".removesuffix(": ")
