"""Shows the rooms whose air was beyond its limits in a stored run."""

from collections.abc import Iterator

from dwellsim.core.blocks import PageBlock, table
from dwellsim.core.errors import counted, some
from dwellsim.messages.tables import COMFORT
from dwellsim.world.results import MOST_NAMED, WORST_ROWS, LayerResults, ReportContext, only_worst

#: A room needs attention after this share of its occupied time beyond a limit, and these hours.
_TOLERATED_SHARE, _TOLERATED_H = 0.05, 0.25
_FAULTS = {
    "stuffy": ("co2_limit_ppm", "had more than {:,.0f} ppm of CO2"),
    "hot": ("hot_limit_c", "had more than {:g} °C"),
    "cold": ("cold_limit_c", "had less than {:g} °C"),
}
_ABSENT = (
    "The air was not simulated in this run. To get the hours of CO2 and temperature beyond limits "
    "for every room, set `climate: {simulate: always}` in the scenario, and run it again."
)


class ClimateResults(LayerResults):
    """What the report says of the indoor air."""

    def concerns(self, report: ReportContext) -> Iterator[str]:
        for fault, (limit, words) in _FAULTS.items() if report.has_rows(COMFORT) else ():
            hours = f"{fault}_occupied_h"
            query = f"""SELECT count(*) FILTER (occupied_h > 0), any_value({limit}), max({hours}),
                list(room ORDER BY {hours} DESC, room)
                FILTER ({hours} > greatest({_TOLERATED_SHARE} * occupied_h, {_TOLERATED_H}))
                FROM comfort"""
            [(used, bound, longest, rooms)] = report.rows(query)
            if rooms:
                yield (
                    f"{len(rooms):,} of {counted(used, 'occupied room')} {words.format(bound)} "
                    f"with people in them, for up to {longest:,.1f} h: {some(rooms, MOST_NAMED)}."
                )

    def planning(self, report: ReportContext) -> Iterator[PageBlock]:
        info, site = self.run.info, report.site
        is_simulated = info["status"] == "complete" and not (info.get("imported") or "logs" in info)
        if report.has_rows(COMFORT):
            yield from _worst_rooms(report)
        elif is_simulated and report.people() and site and site.plan.layout.rooms:
            yield PageBlock(title="Air by room", about=_ABSENT)


def _worst_rooms(report: ReportContext) -> Iterator[PageBlock]:
    beyond = "stuffy_h + cold_h + hot_h"
    [(rooms, faulty, co2, coldest, warmest)] = report.rows(
        f"""SELECT count(*), count(*) FILTER ({beyond} > 0), any_value(co2_limit_ppm),
        any_value(cold_limit_c), any_value(hot_limit_c) FROM comfort"""
    )
    limits = f"The limits are {co2:,.0f} ppm of CO2, and {coldest:g} to {warmest:g} °C."
    if not faulty:
        yield PageBlock(title="Air by room", about=f"{limits} Every room kept within them.")
        return
    query = f"""SELECT room, floor, occupied_h, peak_co2_ppm, lowest_c, highest_c,
        [[stuffy_occupied_h, stuffy_h], [cold_occupied_h, cold_h], [hot_occupied_h, hot_h]]
        FROM comfort WHERE {beyond} > 0
        ORDER BY stuffy_occupied_h + cold_occupied_h + hot_occupied_h DESC, {beyond} DESC, room
        LIMIT {WORST_ROWS}"""
    rows = [
        [
            *(room, floor, f"{occupied:,.1f}"),
            *(f"{used:,.1f} ({hours:,.1f})" if hours else None for used, hours in times),
            *(peak, f"{lowest:.1f} to {highest:.1f}"),
        ]
        for room, floor, occupied, peak, lowest, highest, times in report.rows(query)
    ]
    about = (
        f"{limits} {faulty:,} of {counted(rooms, 'room')} went beyond them. Hours count only "
        "while the room was occupied. Those in brackets include the time that it was empty."
        + only_worst(faulty, "comfort")
    )
    hours = (f"{word} (h)" for word in ("Occupied", "Stuffy", "Cold", "Hot"))
    yield table("Air by room", ["Room", "Floor", *hours, "Peak CO2 (ppm)", "°C"], rows, about)
