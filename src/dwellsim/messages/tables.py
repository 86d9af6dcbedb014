"""The tables of a run: how one is declared, and those that every run folder has."""

import re
from collections.abc import Mapping
from datetime import date, datetime

from dwellsim.messages.rows import RowFormat
from dwellsim.messages.sharing import shared

ColumnType = type[datetime | date | str | int | float | bool]
#: The types of column, by their names in run.json.
COLUMN_TYPES: dict[str, ColumnType] = {
    "time": datetime,
    "date": date,
    "text": str,
    "int": int,
    "float": float,
    "bool": bool,
}
_NAME = re.compile(r"[a-z][a-z0-9_]{0,59}")


@shared
class Table(RowFormat):
    """A table of a run folder, such as `Table("visits", time=datetime, agent=str, seconds=float)`.

    A model gives a `datetime` as microseconds from the start of the run, and a `date` as days from
    1 January 1970.
    """

    def __init__(self, name: str, /, **types: ColumnType) -> None:
        for word in (name, *types):
            if not _NAME.fullmatch(word):
                raise ValueError(f"{word!r} cannot name a table or column. Use a-z, 0-9 and _.")
        if not types or not set(types.values()) <= set(COLUMN_TYPES.values()):
            raise ValueError(
                f"{name} needs columns, each a datetime, date, str, int, float or bool."
            )
        super().__init__(name, **{n: int if t in (datetime, date) else t for n, t in types.items()})  # type: ignore[arg-type]
        self.name, self.types = name, types

    @classmethod
    def from_names(cls, name: str, types: Mapping[str, str]) -> "Table":
        """The opposite of `type_names`."""
        return cls(name, **{column: COLUMN_TYPES[kind] for column, kind in types.items()})

    def type_names(self) -> dict[str, str]:
        names = {kind: name for name, kind in COLUMN_TYPES.items()}
        return {column: names[kind] for column, kind in self.types.items()}


READINGS = Table(
    "readings",
    time=datetime,
    sensor=str,
    seq=int,
    property=str,
    value=float,
    text=str,
    cause=str,
    reported=datetime,
    received=datetime,
)
POSITIONS = Table(
    "positions", time=datetime, agent=str, floor=int, x=float, y=float, away=bool, room=str
)
ACTIVITIES = Table(
    "activities",
    agent=str,
    activity=str,
    start_time=datetime,
    end_time=datetime,
    depth=int,
    category=str,
)
SENSORS = Table(
    "sensors",
    sensor=str,
    type=str,
    room=str,
    room_kind=str,
    object=str,
    object_kind=str,
    on_exit=bool,
    floor=int,
    x=float,
    y=float,
    wearer=str,
    installed=datetime,
)
PEOPLE = Table("people", agent=str, role=str, persona=str, age=int, group_name=str)
DAYS = Table("days", agent=str, date=date, routine=str, kind=str)
INCIDENTS = Table(
    "incidents", kind=str, subject=str, start_time=datetime, end_time=datetime, detail=str
)
SIGNALS = Table("signals", time=datetime, model=str, port=str, value=float, text=str, node=str)
PACKETS = Table(
    "packets",
    time=datetime,
    source=str,
    target=str,
    size=int,
    payload=str,
    received=datetime,
    tries=int,
    rssi=float,
    hops=int,
)
LINKS = Table("links", time=datetime, radio=str, hub=str, event=str, rssi=float)
ROUTES = Table(
    "routes", time=datetime, radio=str, next_hop=str, role=str, cost=int, hops=int, rssi=float
)
NEWS = Table("news", time=datetime, agent=str, message=str, source=str)
THINGS = Table(
    "things",
    time=datetime,
    thing=str,
    event=str,
    space=str,
    via=str,
    sensor=str,
    state=str,
    received=datetime,
)
ENTITIES = Table(
    "entities",
    id=str,
    entity=str,
    level=str,
    kind=str,
    parent=str,
    name=str,
    description=str,
    keywords=str,
    category=str,
    characteristics=str,
    address=str,
    latitude=float,
    longitude=float,
    elevation=float,
    seats=int,
    property=str,
    unit=str,
    appears=datetime,
    details=str,
)

DEVICES = Table(
    "devices",
    device=str,
    group_name=str,
    type=str,
    hub=bool,
    room=str,
    floor=int,
    x=float,
    y=float,
    packets=int,
    delivered=int,
    delivery=float,
    delay_median_ms=float,
    delay_p95_ms=float,
    battery_mah=float,
    charge_used_mah=float,
    mean_current_ma=float,
    battery_days=float,
    gives_coverage=bool,
)
COVERAGE = Table(
    "coverage",
    type=str,
    room=str,
    floor=int,
    area_m2=float,
    threshold_dbm=float,
    covered=float,
    worst_dbm=float,
    median_dbm=float,
)
ENERGY = Table("energy", room=str, floor=int, use=str, consumer=str, kwh=float, metered=bool)
COMFORT = Table(
    "comfort",
    room=str,
    floor=int,
    occupied_h=float,
    stuffy_h=float,
    stuffy_occupied_h=float,
    cold_h=float,
    cold_occupied_h=float,
    hot_h=float,
    hot_occupied_h=float,
    peak_co2_ppm=float,
    lowest_c=float,
    highest_c=float,
    co2_limit_ppm=float,
    cold_limit_c=float,
    hot_limit_c=float,
)
EVACUATION = Table(
    "evacuation",
    alarm=str,
    alarm_time=datetime,
    agent=str,
    room=str,
    floor=int,
    exit=str,
    out_time=datetime,
    seconds=float,
)
QUEUES = Table(
    "queues",
    place=str,
    kind=str,
    floor=int,
    x=float,
    y=float,
    start_time=datetime,
    end_time=datetime,
    peak_time=datetime,
    people=int,
    most_people=int,
    mean_wait_s=float,
    longest_wait_s=float,
)
CRITICAL_ROUTERS = Table("critical_routers", router=str, hub=bool, cuts_off=str)
#: The tables that sum up a whole run. Their rows come from `Layer.totals`, when it is complete.
TOTALS = (
    DEVICES,
    COVERAGE,
    ENERGY,
    COMFORT,
    EVACUATION,
    QUEUES,
    CRITICAL_ROUTERS,
)

#: Those that every run folder has. A layer may write to them, and may declare more.
TABLES = {
    table.name: table
    for table in (
        *(READINGS, POSITIONS, ACTIVITIES, INCIDENTS, SIGNALS),
        *(PACKETS, LINKS, NEWS, THINGS, ENTITIES),
        *(SENSORS, PEOPLE, DAYS, ROUTES),
        *TOTALS,
    )
}
#: The last columns of these tables, which the files of version 0.1.0 lack. They are read as null.
LATER_COLUMNS = {"positions": ("room",), "activities": ("category",), "packets": ("hops",)}
#: Version 0.1.0 had no such tables, so a plug-in of that time may have used their names.
_LATER_TABLES = (
    SENSORS.name,
    PEOPLE.name,
    DAYS.name,
    ROUTES.name,
    *(table.name for table in TOTALS),
)


def with_own_tables(own: Mapping[str, Mapping[str, str]]) -> dict[str, Table]:
    """The standard tables, and those that run.json or batch.json lists with their columns."""
    return TABLES | {
        name: Table.from_names(name, types)
        for name, types in own.items()
        if name not in TABLES or name in _LATER_TABLES
    }


def own_tables(tables: Mapping[str, Table]) -> dict[str, dict[str, str]]:
    """The opposite of `with_own_tables`."""
    return {name: table.type_names() for name, table in tables.items() if not is_standard(table)}


def is_standard(table: Table) -> bool:
    """Whether it is ours. A plug-in may have a table of its own with the name of one of TOTALS."""
    return table.name in TABLES and table.types == TABLES[table.name].types
