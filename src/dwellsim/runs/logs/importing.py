"""Makes a run folder of a real home's log."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.core.specs.calendar import from_unix_time
from dwellsim.core.textfiles.drafts import check_new_folder, fill, new_folder
from dwellsim.core.units import MINUTE, SECOND
from dwellsim.examples import SCENARIO_FILE
from dwellsim.messages.rows import NEVER, Interval, Labels, Rows, interval_rows
from dwellsim.runs.folder import COMPLETE, Run, open_run
from dwellsim.runs.logs.advice import advice
from dwellsim.runs.logs.coded_readings import CodedReadings, distinct_words, grouped
from dwellsim.runs.logs.delivery_columns import SEQ
from dwellsim.runs.logs.names import spellings
from dwellsim.runs.logs.notes import listed
from dwellsim.runs.logs.plan_only import plan_only_scenario
from dwellsim.runs.logs.reading import CodedLog, read_coded_logs
from dwellsim.runs.logs.sensor_entries import describe_sensors
from dwellsim.runs.logs.sensor_types import OTHER
from dwellsim.runs.people_table import people_rows
from dwellsim.runs.record import blank_record, building_entities, flushed_record, opening_record
from dwellsim.runs.sensor_table import sensor_rows
from dwellsim.runs.tables import numpy_numbers
from dwellsim.runs.writing import RunWriter
from dwellsim.scenario import Scenario, load
from dwellsim.scenario.saving import scenario_text
from dwellsim.world.agents import PersonInfo

_PART_ROWS = 200_000
_EDGES = ("start_time", "end_time")


def import_logs(
    files: Sequence[Path | str],
    out: Path | str,
    *,
    plan: str | Path | None = None,
    date_order: str | None = None,
    timezone: str | None = None,
    plugins: Iterable[str | Path] = (),
) -> Run:
    """Make the new run folder `out` from a log. The summary's `notes` say what was wrong in it.

    `plan` is a scenario, which gives the run a plan, the sensors' types, and the time zone.
    """
    out = Path(out)
    check_new_folder(out)
    scenario = None if plan is None else load(plan, plugins=plugins)
    if scenario and not scenario.spec.has_building:
        raise InputError.at(Option.PLAN, "this scenario has no plan of a building.")
    timezone = timezone or (scenario.spec.timezone if scenario else "UTC")
    people = list(scenario.spec.people) if scenario else []
    drawn = opening_record(scenario, 0)["sensors"] if scenario else {}
    types = {name: about["type"] for name, about in drawn.items()}
    log = read_coded_logs(files, date_order, timezone, people, types)
    name = "".join(filter(str.isprintable, out.resolve().name)) or "log"
    with new_folder(out) as draft:
        _write(log, scenario, draft, name)
    return open_run(out)


def _write(log: CodedLog, plan: Scenario | None, out: Path, name: str) -> None:
    """Write the run, which spans the whole minutes that hold its readings and activities."""
    time = log.readings.time
    starts, ends = (numpy_numbers(log.activities[edge]) for edge in _EDGES)
    origin = int(starts.min(initial=time[0])) // MINUTE * MINUTE
    length = -(-int(ends.max(initial=time[-1] + 1)) // MINUTE) * MINUTE - origin
    files = [file.name for file in log.files]
    start = from_unix_time(origin // SECOND, ZoneInfo(log.timezone))
    drawn = spellings(log.sensors, plan.spec.sensors if plan else ())
    names = {each: each for each in log.sensors} | drawn
    sensors = describe_sensors(log, plan, names)
    record = blank_record(name, 0, start)
    record |= {"sensors": sensors, "building": plan is not None, "imported": True, "logs": files}
    if plan:
        fill(out, {SCENARIO_FILE: scenario_text(plan_only_scenario(plan, name, start, length))})
    with closing(RunWriter(out, start)) as writer:
        for rows in building_entities(plan) if plan else ():
            writer.add(rows)
        if intervals := list(_intervals(log.activities, origin)):
            writer.add(interval_rows("activities", intervals))
        people = sorted({each.subject for each in intervals})
        if people:
            writer.add(people_rows(_described(people, plan)))
        places = {names[each]: place for each, place in log.places.items()}
        writer.add(sensor_rows(sensors, plan, places))
        counts: Counter[str] = Counter(dict.fromkeys(sensors, 0))
        for rows in _readings(log.readings, origin, names, sensors, counts):
            writer.add(rows)
            writer.flush()
        record |= flushed_record(writer, length)
        record["summary"] |= {
            "readings": counts.total(),
            "sensors": dict(counts),
            "people": {agent: {} for agent in people},
            "account": log.account + advice(log, unplanned=[n for n in names if n not in drawn]),
            "notes": log.notes + (_against_plan(log, plan, names) if plan else _untyped(sensors)),
        }
        writer.write_info(record | {"status": COMPLETE})
        writer.wait()


def _described(people: list[str], plan: Scenario | None) -> list[PersonInfo]:
    """Each is a resident, unless the plan has a person of that name and says more."""
    known = {each.agent: each for each in plan.declared.agents.descriptions()} if plan else {}
    return [known.get(name, PersonInfo(name, "resident")) for name in people]


def _untyped(sensors: dict[str, dict[str, Any]]) -> list[str]:
    names = [name for name, each in sensors.items() if each["type"] == OTHER and each["states"]]
    heading = "Sensors of no known type, which count as motion only if a plan says so"
    return listed(heading, names)


def _against_plan(log: CodedLog, plan: Scenario, names: dict[str, str]) -> list[str]:
    missing = [name for name in log.sensors if names[name] not in plan.spec.sensors]
    renamed = [f"{name} as {names[name]}" for name in log.sensors if names[name] != name]
    return [
        *listed("Sensors that the plan lacks, which are kept but not drawn", missing),
        *listed("Sensors that are named as on the plan", renamed),
    ]


def _intervals(activities: pa.Table, origin: int) -> Iterator[Interval]:
    words = (activities[name].to_pylist() for name in ("agent", "activity", "depth", "category"))
    times = (activities[edge].cast(pa.int64()).to_pylist() for edge in _EDGES)
    for agent, activity, depth, category, start, end in zip(*words, *times, strict=True):
        yield Interval(agent, activity, start - origin, end - origin, depth, category=category)


def _readings(
    readings: CodedReadings,
    origin: int,
    names: dict[str, str],
    sensors: dict[str, dict[str, Any]],
    counts: Counter[str],
) -> Iterator[Rows]:
    """The rows, in parts. It keeps each sensor's number of readings up to date in `counts`."""
    time, contents = readings.time, readings.contents
    usual = {name: next(iter(sensors[names[name]]["properties"])) for name in names}
    texts = {
        "sensor": distinct_words([names.get(each.sensor) for each in contents]),
        "property": distinct_words([each.property or usual.get(each.sensor) for each in contents]),
        "text": distinct_words([each.text for each in contents]),
        "cause": distinct_words([each.cause for each in contents]),
    }
    first = 0
    while first < len(time):  # the rows of one instant stay in one part
        last = int(time.searchsorted(time[min(first + _PART_ROWS, len(time)) - 1], "right"))
        codes, times = readings.code[first:last], time[first:last] - origin
        columns: dict[str, Any] = {n: Labels(t.codes[codes], t.words) for n, t in texts.items()}
        delivery = {name: column[first:last] for name, column in readings.delivery.items()}
        (sensor, words), properties = columns["sensor"], columns["property"]
        seq, order, given = np.empty(len(times), np.int64), grouped(sensor), delivery.pop(SEQ, None)
        for rows in np.split(order, np.flatnonzero(np.diff(sensor[order])) + 1):
            name = words[sensor[rows[0]]]
            if given is None:
                seq[rows] = counts[name] + _numbered(times[rows], properties.codes[rows])
                counts[name] = int(seq[rows[-1]]) + 1
            else:
                seq[rows] = given[rows]
                counts[name] += 1 + int(np.count_nonzero(np.diff(np.sort(seq[rows]))))
        columns |= {"seq": seq, "value": readings.values[codes]}
        columns |= dict.fromkeys(("time", "reported", "received"), times)
        for name, delay in delivery.items():
            columns[name] = np.where(delay == NEVER, NEVER, times + delay)
        yield Rows("readings", columns)
        first = last


def _numbered(time: NDArray[np.int64], properties: NDArray[Any]) -> NDArray[np.int64]:
    """The `seq` of one sensor's rows. Rows of one instant share one, until a property repeats."""
    if (properties == properties[0]).all():
        return np.arange(len(time))
    instants = np.append(0, np.cumsum(np.diff(time) != 0))
    if np.diff(np.sort(instants * (int(properties.max()) + 1) + properties)).all():
        return instants
    starts, seen, before = [], set[int](), None
    for instant, name in zip(time.tolist(), properties.tolist(), strict=True):
        starts.append(instant != before or name in seen)
        seen, before = {name} if starts[-1] else seen | {name}, instant
    return np.cumsum([0, *starts[1:]], dtype=np.int64)
