"""Shows the residents and their items of a stored run."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dwellsim.core.blocks import PageBlock
from dwellsim.core.errors import some
from dwellsim.core.specs.durations import rough_duration
from dwellsim.world.results import MOST_LISTED, LayerResults, ReportContext


class PeopleResults(LayerResults):
    """What the terminal, comparisons and the report say of the residents and their items."""

    def lines(self) -> dict[str, str]:
        people, things = self.summary.get("people", {}), self.run.info.get("things", [])
        if "logs" in self.run.info:
            return {"labelled": some(people, MOST_LISTED)}
        walks = [f"{name} {self._walk(person)}" for name, person in people.items()]
        return {"walked": some(walks, MOST_LISTED), "things": some(things, MOST_LISTED)}

    def figures(self) -> Iterator[tuple[str, float | None]]:
        for name, person in self.entries("people"):
            yield f"{name}: metres walked", person.get("walked_m")  # a real log does not say

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.people import report as pictures
        from dwellsim.people import report_falls, report_items

        for part in (report_falls, report_items, pictures):
            yield from part.blocks(report)

    def _walk(self, person: Mapping[str, Any]) -> str:
        walked, ended = person["walked_m"], person["script_ended_s"]
        distance = f"{walked / 1000:,.1f} km" if walked >= 1000 else f"{walked:.0f} m"
        if ended and ended < 0.95 * self.summary["simulated_s"]:
            return f"{distance} (idle after {rough_duration(ended)}: the script ended)"
        return distance
