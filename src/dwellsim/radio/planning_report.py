"""The report's account of coverage by room, and of each device's delivery and battery."""

from collections.abc import Iterator

from dwellsim.core.blocks import PageBlock, percent, table
from dwellsim.core.errors import counted, some
from dwellsim.messages.tables import COVERAGE, DEVICES
from dwellsim.radio.coverage_map import coverage_map
from dwellsim.radio.room_coverage import WELL_COVERED
from dwellsim.world.results import MOST_NAMED, WORST_ROWS, ReportContext, only_worst

#: A device that falls below this share needs attention.
WELL_DELIVERED = 0.95
_YEAR_DAYS, _SHELF_YEARS = 365.25, 10
_BY_TYPE = f"""SELECT type, any_value(threshold_dbm), count(*),
    sum(covered * area_m2) / sum(area_m2),
    list(room ORDER BY covered, median_dbm, room) FILTER (covered < {WELL_COVERED})
    FROM coverage GROUP BY type ORDER BY type"""
_FAILING = f"""SELECT count(delivery), count(battery_days),
    list(device ORDER BY delivery, device) FILTER (delivery < {WELL_DELIVERED}),
    list(device ORDER BY battery_days, device) FILTER (battery_days < {_YEAR_DAYS}),
    min(battery_days) FROM devices"""


def concerns(report: ReportContext) -> Iterator[str]:
    for kind, dbm, rooms, _, poor in report.rows(_BY_TYPE) if report.has_rows(COVERAGE) else ():
        if poor:
            yield (
                f"{kind} does not cover {len(poor):,} of {counted(rooms, 'room')} "
                f"at {dbm:g} dBm: {some(poor, MOST_NAMED)}."
            )
    if not report.has_rows(DEVICES):
        return
    [(senders, batteries, lossy, short_lived, shortest)] = report.rows(_FAILING)
    if lossy:
        yield (
            f"{len(lossy):,} of {counted(senders, 'device')} lost more than "
            f"{100 - 100 * WELL_DELIVERED:.0f} % of their packets: {some(lossy, MOST_NAMED)}."
        )
    if short_lived:
        yield (
            f"{len(short_lived):,} of {counted(batteries, 'device')} on batteries would stop "
            f"within a year, the first after {_life(shortest)}: {some(short_lived, MOST_NAMED)}."
        )


def blocks(report: ReportContext) -> Iterator[PageBlock]:
    by_type = {row[0]: row for row in report.rows(_BY_TYPE)} if report.has_rows(COVERAGE) else {}
    fixed = report.run.info.get("radios", {}).values()
    for kind in dict.fromkeys(radio["type"] for radio in fixed if radio["hub"]):
        if report.site:
            yield coverage_map(report, report.site, kind)
        if kind in by_type:
            yield _coverage(report, *by_type[kind])
    if report.has_rows(DEVICES):
        yield from _delivery(report)
        yield from _batteries(report)


def _coverage(
    report: ReportContext, kind: str, dbm: float, rooms: int, share: float, poor: list[str] | None
) -> PageBlock:
    query = f"""SELECT room, floor, covered, worst_dbm, median_dbm FROM coverage
        WHERE type = $kind ORDER BY covered, worst_dbm, room LIMIT {WORST_ROWS}"""
    about = (
        f"{percent(share)} of the floor area has {dbm:g} dBm or more. "
        f"{rooms - len(poor or ()):,} of {counted(rooms, 'room')} have that on at least "
        f"{100 * WELL_COVERED:.0f} % of their area.{only_worst(rooms, 'coverage')}"
    )
    rows = [[*row[:2], percent(row[2]), *row[3:]] for row in report.rows(query, kind=kind)]
    return table("", ["Room", "Floor", "Covered", "Worst (dBm)", "Median (dBm)"], rows, about)


def _delivery(report: ReportContext) -> Iterator[PageBlock]:
    totals = (
        "SELECT count(delivery), sum(packets)::BIGINT, sum(delivered) / sum(packets) FROM devices"
    )
    [(senders, packets, share)] = report.rows(totals)
    if not senders:
        return
    query = f"""SELECT device, type, room, packets, delivery, delay_median_ms, delay_p95_ms
        FROM devices WHERE packets > 0
        ORDER BY delivery, delay_p95_ms DESC, device LIMIT {WORST_ROWS}"""
    rows = [
        [*row[:4], percent(row[4]), *(ms and round(ms, 1) for ms in row[5:])]
        for row in report.rows(query)
    ]
    about = (
        f"{counted(senders, 'device')} had {counted(packets, 'packet')}, of which "
        f"{percent(share)} arrived.{only_worst(senders, 'devices')}"
    )
    columns = (
        "Device",
        "Type",
        "Room",
        "Packets",
        "Arrived",
        "Median delay (ms)",
        "95 % within (ms)",
    )
    yield table("Delivery by device", columns, rows, about)


def _batteries(report: ReportContext) -> Iterator[PageBlock]:
    query = f"""SELECT device, room, battery_mah, charge_used_mah, mean_current_ma, battery_days,
        count(*) OVER () FROM devices WHERE battery_days IS NOT NULL
        ORDER BY battery_days, device LIMIT {WORST_ROWS}"""
    if not (found := list(report.rows(query))):
        return
    about = (
        "If each radio goes on as in this run. Its sleep current is counted. The battery's "
        "self-discharge and what the sensor itself draws are not, so a real life is shorter."
        f"{only_worst(found[0][-1], 'devices')}"
    )
    columns = "Device", "Room", "Battery (mAh)", "Used (mAh)", "Mean current (mA)", "Would last"
    yield table("Battery life", columns, [[*row[:5], _life(row[5])] for row in found], about)


def _life(days: float) -> str:
    """No battery outlasts its time on the shelf."""
    if days > _SHELF_YEARS * _YEAR_DAYS:
        return f"over {_SHELF_YEARS} years"
    if days >= _YEAR_DAYS:
        return f"{days / _YEAR_DAYS:.1f} years"
    return f"{days:.0f} days" if days >= 2 else f"{24 * days:.2g} hours"
