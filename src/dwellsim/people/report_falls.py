"""The report's story of each fall: what sensed it, who was told, who came, and when it ended."""

from collections.abc import Iterator
from typing import Any

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.specs import format_duration
from dwellsim.core.units import SECOND
from dwellsim.messages.home import HELPED_UP
from dwellsim.space.site import Site
from dwellsim.world.results import ReportContext

_MOST = 100
_BESIDE_TILES = 1.5  # takes in the eight tiles around one
# Each step is the first of its kind that follows from the one before. An alarm that was held up
# may raise its alert when the person is up again; only one who is down can be come to.
_FALLS = f"""
WITH falls AS (
    SELECT subject AS who, start_time AS fell, end_time AS up, floor, x, y, away
    FROM (FROM incidents WHERE kind = 'fall' ORDER BY start_time, subject LIMIT {_MOST})
    ASOF LEFT JOIN positions ON agent = subject AND time <= start_time + INTERVAL 1 SECOND),
alarms AS (
    SELECT who, fell, time, sensor, received
    FROM falls JOIN (FROM readings WHERE text = 'ALARM') ON time BETWEEN fell AND up
    WHERE list_contains($worn::VARCHAR[][], [sensor, who])),
sensed AS (SELECT who, fell, min((time, sensor)) AS sensed FROM alarms GROUP BY ALL),
raised AS (
    SELECT who, fell, min((start_time, subject, end_time)) AS raised FROM alarms JOIN incidents
        ON kind = 'alert' AND detail = sensor AND start_time = received + INTERVAL 1 MICROSECOND
    GROUP BY ALL),
hearers AS (
    SELECT who, fell, time AS heard, agent AS hearer
    FROM falls JOIN raised USING (who, fell) JOIN news
        ON message = raised[2] AND time BETWEEN raised[1] AND raised[3]
        AND agent IS DISTINCT FROM who),
told AS (SELECT who, fell, min((heard, coalesce(hearer, 'everyone'))) AS told FROM hearers
    GROUP BY ALL),
came AS (
    SELECT who, fell, min((time, agent)) AS came
    FROM falls JOIN hearers USING (who, fell) JOIN positions step
        ON agent = coalesce(hearer, agent) AND agent != who AND time BETWEEN heard AND up
    WHERE step.floor = falls.floor AND (step.x - falls.x) ** 2 + (step.y - falls.y) ** 2 <= $near
    GROUP BY ALL),
helped AS (
    SELECT who, fell, min(source) AS helper FROM falls JOIN news
        ON agent = who AND message = '{HELPED_UP}' AND time BETWEEN fell AND up GROUP BY ALL)
SELECT strftime(fell, '%a %d %b %H:%M:%S'), who, if(away, NULL, [floor, x, y]), epoch(up) < $end,
    if(EXISTS (FROM incidents WHERE kind = 'removed' AND subject = who AND start_time = up),
        'removed', coalesce('helped by ' || helper, 'alone')),
    epoch(up - fell), [epoch(sensed[1] - fell), epoch(raised[1] - fell), epoch(told[1] - fell),
        epoch(came[1] - fell)], [sensed[2], raised[2], told[2], came[2]]
FROM falls LEFT JOIN sensed USING (who, fell) LEFT JOIN raised USING (who, fell)
    LEFT JOIN told USING (who, fell) LEFT JOIN came USING (who, fell)
    LEFT JOIN helped USING (who, fell)
ORDER BY fell, who"""
_STEPS = {"Sensed by": "nothing", "Alert": "none", "Told": "nobody", "Came": "nobody"}


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    site = report.site
    if site is None or not list(report.rows("SELECT 1 FROM incidents WHERE kind = 'fall' LIMIT 1")):
        return
    near = (_BESIDE_TILES * site.plan.frame.tile_m) ** 2
    sensors = report.run.info["sensors"].items()
    worn = [[name, about["wearer"]] for name, about in sensors if about.get("wearer")]
    falls = report.rows(_FALLS, near=near, worn=worn, end=report.run.end.timestamp())
    rows = [_row(site, *fall) for fall in falls]
    about = (
        "Times count from the fall. The alert is raised when the wearable's alarm arrives. "
        "Of those who were told, the first to stand beside the person is the one who came."
    )
    about += f" These are the first {_MOST}." * (len(rows) == _MOST)
    yield table("Falls", ["When", "Who", "Where", *_STEPS, "Got up"], rows, about)


def _row(
    site: Site,
    when: str,
    who: str,
    at: list[Any] | None,
    got_up: bool,
    how: str,
    down_s: float,
    times_s: list[float],
    names: list[str | None],
) -> list[str | None]:
    frame, layout = site.plan.frame, site.plan.layout
    room = layout.room_name(frame.under(int(at[0]), *at[1:])) if at else "outside"
    steps = [
        f"{name}, {_after(seconds)}" if name else lacking
        for name, seconds, lacking in zip(names, times_s, _STEPS.values(), strict=True)
    ]
    return [when, who, room, *steps, f"{how}, {_after(down_s)}" if got_up else "not by the end"]


def _after(seconds: float) -> str:
    return f"{seconds:.1f}s" if seconds < 60 else format_duration(round(seconds) * SECOND)
