"""Merges the files of a log into one table of readings."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dwellsim.core import limits
from dwellsim.core.errors import InputError, SourceLocation, counted, quoted
from dwellsim.core.portions import portions
from dwellsim.core.specs import LONGEST
from dwellsim.core.units import DAY
from dwellsim.core.values import state_number
from dwellsim.runs.logs.activities import (
    LabelledActivity,
    activities_from_labels,
    activities_from_marks,
    deciding_rows,
    is_activity,
)
from dwellsim.runs.logs.cells import DURING, RowContent
from dwellsim.runs.logs.coded_readings import CodedReadings, content_counts, rows_by_group
from dwellsim.runs.logs.delivery_columns import DEFAULTS, SEQ
from dwellsim.runs.logs.facts import SensorFacts
from dwellsim.runs.logs.label_owners import label_owners
from dwellsim.runs.logs.names import sensor_key
from dwellsim.runs.logs.notes import SHOWN, LogNotes
from dwellsim.runs.logs.rows import LogRows
from dwellsim.runs.logs.sensor_types import (
    MOTION,
    OTHER,
    PulseLengths,
    ReportedValues,
    described_type,
    is_surely_motion,
    may_be_motion,
    stated_type,
)
from dwellsim.world.states import OF_A_PERSON, is_missing

SILENCES = "Silences of over a day, which count as days without events"
REPEATS = "Rows that another file has too, which are kept once"
NOT_A_STATE = "Readings of a motion sensor that are neither ON nor OFF, and count as no motion"
ASSUMED = "Sensors that are taken for motion sensors, as in CASAS, unless a plan says otherwise"
RENUMBERED = "Logs whose seq does not name one reading each, so that they are numbered afresh"
RESPELLED = "Sensors that are spelled in more than one way, and taken for one"
_SENSING_PEOPLE = (MOTION, "pressure")


class MergedRows:
    """The rows of all files, in order of time. Those of one instant are in the files' order."""

    def __init__(
        self, paths: list[Path], parts: list[LogRows], contents: list[RowContent], notes: LogNotes
    ) -> None:
        self.paths, self.contents, self.notes = paths, contents, notes
        sizes = [len(part.time) for part in parts]
        self.file = np.repeat(np.arange(len(parts), dtype=np.min_scalar_type(-len(parts))), sizes)
        self.time = _joined([part.time for part in parts])
        self.code = _joined([part.content for part in parts])
        self.line = _joined([part.line for part in parts])
        self.delivery = {
            name: _joined(
                [
                    part.delivery[name]
                    if name in part.delivery
                    else np.full(len(part.time), default)
                    for part in parts
                ]
            )
            for name, default in DEFAULTS.items()
            if any(name in part.delivery for part in parts)
        }
        if (self.time[1:] < self.time[:-1]).any():
            self._keep(self.time.argsort(kind="stable"))
        self.reported: dict[str, ReportedValues] = defaultdict(ReportedValues)
        #: The contents that rows have, from the one that comes most often.
        counts = content_counts(self.code, len(contents))
        self.used: list[int] = np.argsort(-counts, kind="stable")[: (counts > 0).sum()].tolist()

    def _keep(self, rows: NDArray[np.intp]) -> None:
        self.time = self.time[rows]
        self.code, self.line, self.file = self.code[rows], self.line[rows], self.file[rows]
        for name, column in self.delivery.items():
            self.delivery[name] = column[rows]

    def place(self, row: int) -> SourceLocation:
        return SourceLocation(str(self.paths[self.file[row]]), int(self.line[row]))

    def check_times(self) -> None:
        if self.time[-1] - self.time[0] >= LONGEST:
            row = int(np.diff(self.time).argmax())
            message = f"with {self.place(row)}, this spans over the limit of {limits.YEARS} years."
            raise InputError.at(self.place(row + 1), f"{message} Is one of the dates wrong?")
        for part in portions(len(self.time)):
            steps = np.diff(self.time[part.start : part.stop + 1])
            for step in np.flatnonzero(steps > DAY).tolist():
                row = part.start + step
                message = f"this comes {steps[step] / DAY:,.1f} days after {self.place(row)}."
                self.notes.add(SILENCES, self.place(row + 1), message)

    def names(self) -> list[str]:
        """The names of the sensors that have a row."""
        return list(dict.fromkeys(self.contents[code].sensor for code in self.used))

    def unify_spellings(self, exact: bool) -> None:
        names = dict.fromkeys(self.names())
        if len(names) > limits.LOG_SENSORS:
            limit = f"{len(names):,} sensors, and the limit is {limits.LOG_SENSORS:,}"
            message = f"the log names {limit}. Are its columns time, sensor and value?"
            raise InputError.at(str(self.paths[0]), message)
        if exact:
            return
        spelled: dict[str, str] = {}
        usual = {name: spelled.setdefault(sensor_key(name), name) for name in names}
        for code in self.used:
            name = self.contents[code].sensor
            if usual[name] != name:
                self.contents[code] = self.contents[code]._replace(sensor=usual[name])
                if names.pop(name, True) is None:
                    place = self.place(int((self.code == code).argmax()))
                    self.notes.add(RESPELLED, place, f"{quoted(name)} is {quoted(usual[name])}.")

    def drop_repeats(self) -> None:
        """Drop the rows that another file has too. Repeats within one file are kept."""
        if len(self.paths) < 2:
            return
        tied = self.time[1:][(np.diff(self.time) == 0) & (np.diff(self.file) != 0)]
        if not len(tied):
            return
        rows = np.flatnonzero(np.isin(self.time, tied))
        numbers: dict[tuple[object, ...], int] = {}
        said = ((c.sensor, c.property, c.text or repr(c.value)) for c in self.contents)
        reading = np.array([numbers.setdefault(each, len(numbers)) for each in said])
        keys = self.time[rows], reading[self.code[rows]]
        firsts = _first_alike(*keys, self.file[rows])
        nth = np.empty(len(rows), np.intp)  # among the rows of its file that are alike
        order = firsts.argsort(kind="stable")
        nth[order] = np.arange(len(rows)) - firsts[order].searchsorted(firsts[order])
        originals = rows[_first_alike(*keys, nth)]
        repeats, originals = rows[originals != rows], originals[originals != rows]
        for row, original in zip(repeats[:SHOWN], originals[:SHOWN], strict=True):
            self.notes.add(REPEATS, self.place(row), f"as {self.place(original)}.")
        self.notes.add_unshown(REPEATS, len(repeats[SHOWN:]))
        labelled = np.array([bool(each.labels) for each in self.contents])[self.code[repeats]]
        for row, original in zip(repeats[labelled], originals[labelled], strict=True):
            kept, labels = self.contents[self.code[original]], self.contents[self.code[row]].labels
            if more := tuple(label for label in labels if label not in kept.labels):
                self.contents.append(kept._replace(labels=kept.labels + more))
                self.code[original] = len(self.contents) - 1
        self._keep(np.delete(np.arange(len(self.time)), repeats))

    def sensors(self, facts: Mapping[str, SensorFacts], from_casas: bool) -> dict[str, str]:
        """Each sensor's type: the one that `facts` state, or else a guess."""
        reported = self.reported
        for content in (self.contents[code] for code in self.used):
            reported[content.sensor].add(content)
        types = {
            name: facts[name].type or stated_type(name, reported[name]) for name in sorted(reported)
        }
        unclear = [
            name
            for name, said in reported.items()
            if not (types[name] or facts[name].id) and (said.says_on_or_off or not said.measures)
        ]
        for name, rows, on in self._switchings(unclear):
            pulses = PulseLengths(self.time[rows], on)
            if is_surely_motion(name, pulses, from_casas):
                types[name] = MOTION
            elif from_casas and may_be_motion(name, reported[name], pulses):
                types[name] = MOTION
                self.notes.add(ASSUMED, self.place(rows[0]), f"{quoted(name)}.")
        return {
            name: kind or _by_facts(facts[name], reported[name]) or OTHER
            for name, kind in types.items()
        }

    def _switchings(
        self, names: list[str]
    ) -> Iterator[tuple[str, NDArray[np.int32], NDArray[np.bool_]]]:
        """For each of these sensors: the rows of its ONs and OFFs, and which are the ONs."""
        if not names:
            return
        numbers = {name: number for number, name in enumerate(names)}
        state = np.array([_state(each) for each in self.contents], np.float64)
        sensor = np.array([numbers.get(each.sensor, -1) for each in self.contents], np.int32)
        for number, rows in rows_by_group(self.code, np.where(np.isnan(state), -1, sensor)):
            yield names[number], rows, (state == 1)[self.code[rows]]

    def respell_presence(self, sensors: dict[str, str]) -> None:
        for code, each in enumerate(self.contents):
            state = OF_A_PERSON.get((each.text or "").upper())
            if state and sensors.get(each.sensor) in _SENSING_PEOPLE:
                self.contents[code] = each._replace(text=state)

    def check_motion(self, sensors: dict[str, str]) -> None:
        """Note each reading of a motion sensor that is no state, such as a damaged OFF.

        A row that names its property is trusted.
        """
        odd = [False] * len(self.contents)
        for code, each in enumerate(self.contents):
            if sensors.get(each.sensor) != MOTION:
                continue
            if self.reported[each.sensor].is_from_namesake_door(each.text):
                odd[code] = True
            elif _state(each) is None and not each.property:
                odd[code] = each.value == each.value or not is_missing(each.text)
        for row in self._rows(odd).tolist():
            content = self.contents[self.code[row]]
            said = content.text or f"{content.value:g}"
            message = f"{quoted(content.sensor)} says {quoted(said)}."
            self.notes.add(NOT_A_STATE, self.place(row), message)

    def activities(self, people: Sequence[str]) -> tuple[list[LabelledActivity], list[str]]:
        """The activities that the rows' labels give, and a sentence on what became of those."""
        found = self._activities(people)
        counts = content_counts(self.code, len(self.contents))
        labelled = counts[[bool(each.labels) for each in self.contents]].sum()
        named = counts[
            [any(is_activity(a) for a, _ in each.labels) for each in self.contents]
        ].sum()
        remark = f"Activities from the labels on {counted(named, 'row')}: {len(found):,}."
        if labelled > named:
            remark += f" A label such as Other_Activity makes none: {labelled - named:,} more rows."
        return found, [remark] if labelled else []

    def _activities(self, people: Sequence[str]) -> list[LabelledActivity]:
        marks = {mark for content in self.contents for _, mark in content.labels}
        if marks != {DURING}:
            labels = {label for c in self.contents if not c.cause for label, _ in c.labels}
            people = [*people, *(name for name in label_owners(labels) if name not in people)]
            rows = self._rows([bool(each.labels) for each in self.contents])
            marked = ((int(self.time[r]), self.contents[self.code[r]], self.place(r)) for r in rows)
            return activities_from_marks(marked, people, self.notes)
        # A thermometer's row has no label, and ends nothing.
        caused = any(each.cause for each in self.contents)
        wanted = [
            bool(c.labels or (c.cause if caused else not is_missing(c.text))) for c in self.contents
        ]
        rows = deciding_rows(self.code, np.array(wanted), self.contents, people)
        contents = map(self.contents.__getitem__, self.code[rows].tolist())
        return activities_from_labels(zip(self.time[rows].tolist(), contents, strict=True), people)

    def times_of(self, sensors: Collection[str], only_active: bool = False) -> NDArray[np.int64]:
        """The times of these sensors' readings, or of those that say ON or OPEN."""
        wanted = [
            c.sensor in sensors and (not only_active or _state(c) == 1) for c in self.contents
        ]
        return np.asarray(self.time[np.array(wanted)[self.code]])

    def _rows(self, wanted: list[bool]) -> NDArray[np.int64]:
        return np.flatnonzero(np.array(wanted)[self.code])

    def readings(self) -> CodedReadings:
        found = CodedReadings(self.time, self.code, self.contents, self.delivery)
        if SEQ in self.delivery and not found.seq_names_readings():
            del found.delivery[SEQ]
            place = SourceLocation(str(self.paths[0]))
            self.notes.add(RENUMBERED, place, "are they of several runs?")
        return found


def _joined(columns: list[NDArray[Any]]) -> NDArray[Any]:
    return columns[0] if len(columns) == 1 else np.concatenate(columns)


def _by_facts(facts: SensorFacts, said: ReportedValues) -> str | None:
    """The type of a two-state sensor, by what it is on."""
    if said.measures:
        return None
    return (
        "contact" if facts.on_exit else described_type("", facts.object or facts.description or "")
    )


def _state(content: RowContent) -> float | None:
    return content.value if content.value in (0, 1) else state_number(content.text)


def _first_alike(*keys: NDArray[Any]) -> NDArray[np.intp]:
    """For each row, the first that has the same keys."""
    order = np.lexsort(keys)
    starts = np.ones(len(order), np.bool_)
    starts[1:] = np.any([np.diff(key[order]) != 0 for key in keys], axis=0)
    firsts = np.empty_like(order)
    firsts[order] = order[starts][starts.cumsum() - 1]
    return firsts
