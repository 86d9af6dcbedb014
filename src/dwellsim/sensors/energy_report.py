"""The report's account of energy by use and by room."""

from collections.abc import Iterator

from dwellsim.core.blocks import PageBlock, table
from dwellsim.messages.tables import ENERGY
from dwellsim.world.results import ReportContext

_MOST_ROOMS = 3
_NOT_COUNTED = (
    "Only the rooms' lights and the scenario's objects and actuators are counted. Hot water, "
    "lifts, servers, pumps, central ventilation and cooling, and outdoor and emergency lighting "
    "are not, so a real building draws more."
)
_BY_USE = f"""SELECT use, metered, sum(kwh), sum(kwh) / sum(sum(kwh)) OVER (),
    list(room ORDER BY kwh DESC, room)[:{_MOST_ROOMS}], list(kwh ORDER BY kwh DESC)[:{_MOST_ROOMS}]
    FROM (SELECT use, metered, room, sum(kwh) AS kwh FROM energy GROUP BY ALL)
    GROUP BY use, metered ORDER BY 3 DESC, use"""


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    if not report.has_rows(ENERGY):
        return
    found = list(report.rows(_BY_USE))
    rows = [
        [
            use if metered else f"{use} (the rooms' own)",
            _kwh(kwh),
            f"{100 * share:.0f} %",
            ", ".join(f"{r or 'no room'} ({_kwh(k)})" for r, k in zip(rooms, each, strict=True)),
        ]
        for use, metered, kwh, share, rooms, each in found
    ]
    drawn = sum(row[2] for row in found if row[1])
    about = f"The lights and appliances drew {_kwh(drawn)} kWh."
    about = about if drawn else "Nothing drew any power."
    if heat := sum(row[2] for row in found if not row[1]):
        about += f" The rooms' own heating gave {_kwh(heat)} kWh of heat, which no meter counts."
    about += f" {_NOT_COUNTED}"
    yield table("Energy by use", ["Use", "kWh", "Share", "The most in"], rows, about)


def _kwh(kwh: float) -> str:
    return f"{kwh:,.0f}" if kwh >= 100 else f"{kwh:.3g}" if kwh >= 0.1 else f"{kwh:.3f}"
