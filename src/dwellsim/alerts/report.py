"""The report's account of each alert: when it was raised, and whom it did not reach."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from dwellsim.alerts.wording import raised_when
from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.charts import ORANGE
from dwellsim.core.errors import counted, some
from dwellsim.space.site import Site, Spot
from dwellsim.world.results import ReportContext

_LATE_S, _MOST_ROWS = 10, 200
_RAISINGS = f"""
SELECT strftime(start_time, '%a %d %b %H:%M:%S'), detail,
    list(coalesce(agent, 'everyone') ORDER BY time) FILTER (time IS NOT NULL),
    epoch(min(time) - start_time)
FROM incidents LEFT JOIN news ON message = subject AND time BETWEEN start_time AND end_time
WHERE kind = 'alert' AND subject = $name
GROUP BY start_time, detail ORDER BY start_time, detail LIMIT {_MOST_ROWS}"""
_UNREACHED = """
WITH place AS (SELECT agent, arg_max((floor, x, y, away), time) AS at FROM positions
        WHERE epoch(time) <= $raised GROUP BY agent),
    heard AS (SELECT agent, arg_min((message, source), time) AS what, min(time) AS time FROM news
        WHERE message NOT IN ('connected', 'disconnected') AND epoch(time) >= $raised
        GROUP BY agent),
    gone AS (SELECT agent, min(time) AS time FROM positions
        WHERE away AND epoch(time) > $raised GROUP BY agent)
SELECT agent, place.at[1], place.at[2], place.at[3], place.at[4], heard.what[1], heard.what[2],
    epoch(heard.time) - $raised, epoch(gone.time) - $raised,
    agent IN (SELECT subject FROM incidents WHERE kind = 'overcome')
FROM place LEFT JOIN heard USING (agent) LEFT JOIN gone USING (agent)
ANTI JOIN (FROM news WHERE message = $name
    AND source IN (SELECT target FROM packets WHERE payload = $name)) USING (agent)
ORDER BY gone.time DESC NULLS FIRST, agent"""


class _Missed(NamedTuple):
    """Someone who was inside when it was raised, and never got it by radio."""

    name: str
    room: str | None
    why: str
    news: str
    fate: str
    at: Spot


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    for name, alert in report.run.summary.get("alerts", {}).items():
        if alert["raised_s"] is None:
            yield PageBlock(title=f"Alert: {name}", about="It was never raised.")
            continue
        if alert.get("in_turn") or alert.get("times", 1) > 1:
            yield _raisings(report, name)
            continue
        raised = report.run.start.timestamp() + alert["raised_s"]
        cause = f" by {alert['cause']}" if alert["cause"] else ""
        reach = _reach(report, name, alert, raised) if alert["radios"] else "Everyone heard it."
        about = f"Raised {raised_when(report.run.start, alert['raised_s'])}{cause}. {reach}"
        about += " Nobody has a reaction to it." * alert.get("ignored", False)
        yield PageBlock(title=f"Alert: {name}", about=about)
        if (
            (site := report.site)
            and alert["radios"]
            and (missed := list(_missed(report, site, name, alert, raised)))
        ):
            yield from _not_reached(report, missed)


def _raisings(report: ReportContext, name: str) -> PageBlock:
    rows = [
        [when, cause, some(told or ["nobody"], 4), None if wait is None else f"{wait:,.3f} s"]
        for when, cause, told, wait in report.rows(_RAISINGS, name=name)
    ]
    about = f"These are the first {_MOST_ROWS} times." if len(rows) == _MOST_ROWS else ""
    return table(f"Alert: {name}", ["Raised", "By", "Told", "The first after"], rows, about)


def _reach(report: ReportContext, name: str, alert: dict[str, Any], raised: float) -> str:
    query = """SELECT count(DISTINCT target) FROM packets
        WHERE payload = $name AND epoch(received) > $due"""
    [(late,)] = report.rows(query, name=name, due=raised + _LATE_S)
    lateness = f", {late} of them more than {_LATE_S} s late" if late else ""
    return f"It reached {alert['reached']} of {counted(alert['radios'], 'radio')}{lateness}."


def _missed(
    report: ReportContext, site: Site, name: str, alert: dict[str, Any], raised: float
) -> Iterator[_Missed]:
    people, carriers = set(report.people()), set(alert["unreached"])
    rows = list(report.rows(_UNREACHED, raised=raised, name=name))
    for person, *at, away, message, source, heard_s, out_s, overcome in rows:
        if person in people and not away:
            room = site.plan.layout.room_name(site.plan.frame.under(*at))
            news, fate = "nothing", "still inside"
            if message:
                news = f"{message}{f' from {source}' if source else ''}, after {heard_s:.0f} s"
            if out_s is not None:
                fate = f"{'overcome' if overcome else 'left'} after {out_s:.0f} s"
            why = "no link" if person in carriers else "no radio"
            yield _Missed(person, room, why, news, fate, Spot(*at))


def _not_reached(report: ReportContext, missed: list[_Missed]) -> Iterator[PageBlock]:
    about = (
        f"The {len(missed)} who were inside, and never got it by radio, where they were when it "
        "was raised. Times count from then."
    )
    about += f" The table has the last {_MOST_ROWS} to leave." * (len(missed) > _MOST_ROWS)
    drawing = report.floor_drawing()
    drawing.mark((each.at for each in missed), "dot", ORANGE)
    yield drawing.block("Who was not reached", about)
    columns = "Person", "Room", "Why", "First news", "Outcome"
    yield table("", columns, [each[:-1] for each in missed[:_MOST_ROWS]])
