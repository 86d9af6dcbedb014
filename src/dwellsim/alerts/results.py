"""Shows the alerts of a stored run."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import partial
from typing import Any

from dwellsim.alerts.wording import nobody_reacts, raised_when
from dwellsim.core.blocks import PageBlock
from dwellsim.core.errors import counted
from dwellsim.world.results import LayerResults, ReportContext, listed_lines


class AlertsResults(LayerResults):
    """What the terminal, comparisons and the report say of the alerts."""

    def lines(self) -> dict[str, str]:
        describe = partial(_alert, self.run.start)
        return {"alerts": listed_lines(self.summary.get("alerts", {}), describe)}

    def concerns(self, report: ReportContext) -> Iterable[str]:
        alerts = self.entries("alerts")
        return [
            nobody_reacts(n) for n, a in alerts if a.get("ignored") and a["raised_s"] is not None
        ]

    def report(self, report: ReportContext) -> Iterable[PageBlock]:
        from dwellsim.alerts.report import blocks

        return blocks(report)


def _alert(start: datetime, alert: Mapping[str, Any]) -> str:
    if alert["raised_s"] is None:
        return "never raised"
    reach = f", and reached {alert['reached']:,} of {counted(alert['radios'], 'radio')}"
    when, times = raised_when(start, alert["raised_s"]), alert.get("times", 1)
    when = f"{times:,} times, last {when}" if times > 1 else when
    ignored = "; nobody reacts to it" if alert.get("ignored") else ""
    return f"raised {when}{reach if alert['radios'] else ''}{ignored}"
