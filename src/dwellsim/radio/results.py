"""Shows the radios of a stored run."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from dwellsim.core.blocks import PageBlock
from dwellsim.core.errors import counted
from dwellsim.world.results import LayerResults, ReportContext, listed_lines


class RadioResults(LayerResults):
    """What the terminal, comparisons and the report say of the radios."""

    def lines(self) -> dict[str, str]:
        stations = {
            n: each for n, each in self.summary.get("radios", {}).items() if not each["hub"]
        }
        # Those with nothing to say but their type, such as the routers of a mesh, share a line.
        quiet = Counter[str]()
        for name, each in list(stations.items()):
            if not (each["sent"] or each["disconnections"]) and each["battery_left"] is None:
                quiet[stations.pop(name)["type"]] += each["count"]
        lines = [listed_lines(stations, _radio)] if stations else []
        lines += [f"{count:,} {kind} with no packets of their own" for kind, count in quiet.items()]
        return {"radios": "\n".join(lines)}

    def figures(self) -> Iterator[tuple[str, float | None]]:
        for name, radio in self.entries("radios"):
            if radio["sent"]:
                yield f"{name}: packets sent", radio["sent"]
                yield f"{name}: delivered (%)", 100 * radio["received"] / radio["sent"]
                yield f"{name}: mean delay (ms)", radio["mean_delay_ms"]
            yield f"{name}: disconnections", None if radio["hub"] else radio["disconnections"]

    def concerns(self, report: ReportContext) -> Iterable[str]:
        from dwellsim.radio import planning_report
        from dwellsim.radio.mesh import report as mesh_report

        return [*planning_report.concerns(report), *mesh_report.concerns(report)]

    def planning(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.radio import planning_report
        from dwellsim.radio.mesh import report as mesh_report

        return [*planning_report.blocks(report), *mesh_report.blocks(report)]

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.radio.report import blocks

        return blocks(report)


def _radio(radio: Mapping[str, Any]) -> str:
    parts = [f"{radio['count']:,} {radio['type']}"]
    if radio["sent"]:
        share = math.floor(1000 * radio["received"] / radio["sent"]) / 10
        parts.append(f"{share:g} % of {counted(radio['sent'], 'packet')} received")
    if radio["disconnections"]:
        parts.append(counted(radio["disconnections"], "disconnection"))
    if radio["battery_left"] is not None:
        parts.append(f"battery at {100 * radio['battery_left']:.1f} %")
    return ", ".join(parts)
