"""Shows the alerts of a stored run."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from dwellsim.core.blocks import PageBlock
from dwellsim.core.errors import counted
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import SECOND
from dwellsim.world.results import LayerResults, ReportContext, listed_lines


class AlertsResults(LayerResults):
    """What the terminal, comparisons and the report say of the alerts."""

    def lines(self) -> dict[str, str]:
        describe = partial(_alert, self.run.start)
        return {"alerts": listed_lines(self.summary.get("alerts", {}), describe)}

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.alerts.report import blocks

        return blocks(report)


def _alert(start: datetime, alert: Mapping[str, Any]) -> str:
    if alert["raised_s"] is None:
        return "never raised"
    reach = f", and reached {alert['reached']:,} of {counted(alert['radios'], 'radio')}"
    seconds, times = alert["raised_s"], alert.get("times", 1)
    clock = Calendar(start).local(round(seconds * SECOND))
    when = f"after {seconds:.1f} s" if seconds < 600 else f"at {clock:%Y-%m-%d %X}"
    when = f"{times:,} times, last {when}" if times > 1 else when
    return f"raised {when}{reach if alert['radios'] else ''}"
