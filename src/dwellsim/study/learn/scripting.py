"""Writes a resident's fitted activity patterns as AIL macros."""

from textwrap import indent, wrap

from dwellsim.core.specs.calendar import format_clock
from dwellsim.core.units import HOUR
from dwellsim.study.learn.activity_patterns import ActivityPattern, FittedLength, Stop, ZoneVisit
from dwellsim.study.learn.bands import smoothed
from dwellsim.study.learn.diaries import FREE
from dwellsim.study.learn.habits import fit_parts
from dwellsim.study.learn.household import FittedHousehold, FittedResident
from dwellsim.study.script_writer import ScriptWriter, ail_name, block

#: A choice that would take less than this share of both the turns and the time is left out.
_NEGLIGIBLE = 0.004
_SITS_S = 60
_WIDTH = 84

#: An option of a choice: the total time spent on it, the mean length of one turn, and its AIL.
_Option = tuple[float, float, str]


class TwinScript:
    """One resident's script. `text` is the AIL, and `spots` are the spots that it goes to."""

    def __init__(self, resident: FittedResident, household: FittedHousehold) -> None:
        self._resident, self._sensor_map = resident, household.sensor_map
        self._bands = household.bands
        self._people = [each.name for each in household.residents]
        self._door, _ = resident.track.outings()
        # Whoever set off no sensor in the log must set off none in the twin.
        self._idle = "wait(rest);" if len(resident.track.pulses.on) else "lie_still(rest);"
        self._writer = writer = ScriptWriter()
        stay = writer.name("stay")
        self._written: dict[str, str] = {}
        self.spots: set[int] = set()
        labels = resident.track.diary.labels
        #: The macro for free time, and for each activity by its label.
        self.between = writer.name(labels[FREE])
        self.doing = {
            label: writer.name(f"do_{label}")
            for label in dict.fromkeys(habit.label for habit in resident.habits)
        }
        staying = f"goto(place); fidget(length, pause, {_lognormal(household.fidget)});"
        writer.lines.append("// Go there and stay so long, with such pauses between movements.")
        writer.define(stay, [staying], "place", "length", "pause")
        for label, macro in self.doing.items():
            writer.lines.append(f"\n// {label}")
            writer.define(macro, self._activity(label))
        writer.lines.append("\n// All other time: where they go, by the time of day.")
        writer.define(self.between, [self._free_time(resident.patterns[FREE])])
        self.text = writer.text()

    def _activity(self, label: str) -> list[str]:
        entries = [e for e in self._resident.track.diary.entries if e.episode.label == label]
        if not (parts := fit_parts(entries)):
            return self._statements_for(label)
        own, body, reached = self._call_for(label), [], 0.0
        for part in parts:
            if part.begins - reached >= 0.01:
                body.append(block(f"during({part.begins - reached:.0%})", [own]))
            share = part.ends - part.begins
            length = f"{share:.0%}" if share > 0.1 else _lognormal(part.length)
            length = "rest" if part.ends > 0.99 and part.chance > 0.9 else length
            doing = block(f"during({length})", [self._call_for(part.label)])
            doing = block(f"activity({ail_name(part.label)})", [doing])
            body.append(doing if part.chance == 1 else block(f"chance({part.chance:.2g})", [doing]))
            reached = max(reached, part.begins) + part.chance * share
        return [*body, own]

    def _call_for(self, label: str) -> str:
        """A call of the macro that spends the rest of the time on that activity."""
        if label not in self._written:
            name = self._writer.name(f"as_in_{label}")
            self._written[label] = self._writer.define(name, self._statements_for(label))
        return f"{self._written[label]}();"

    def _statements_for(self, label: str) -> list[str]:
        pattern = self._resident.patterns[self._resident.track.diary.labels.index(label)]
        if len(pattern.visits) == 1 and not pattern.visits[0].stops:
            body = [self._going_out("rest")]
        elif len(pattern.visits) == 1:
            body = [block("during(rest)", [self._stops(pattern.visits[0])])]
        elif pattern.visits:
            options = [(h.seconds.sum(), h.length.mean, self._visit(h)) for h in pattern.visits]
            body = [block("during(rest)", [_choice(options)])]
        else:
            body = [self._idle]
        for thing, (on, off), *_ in pattern.throughout:
            body = [f"{on}({ail_name(thing)});", *body, f"{off}({ail_name(thing)});"]
        return body

    def _free_time(self, pattern: ActivityPattern) -> str:
        if not pattern.visits:
            return self._idle
        calls = [
            f"{self._writer.define(self._macro_name(h), [self._visit(h)])}();"
            for h in pattern.visits
        ]
        bands = []
        for band in self._bands:
            spent = [smoothed(visit.seconds)[band].sum() for visit in pattern.visits]
            spent = spent if sum(spent) > 1 else [h.seconds.sum() for h in pattern.visits]
            by_part: dict[int | None, list[_Option]] = {}
            for visit, seconds, call in zip(pattern.visits, spent, calls, strict=True):
                about = visit.stops and not visit.calm and pattern.parts
                part = int(self._sensor_map.parts[visit.zone]) if about else None
                by_part.setdefault(part, []).append((seconds, visit.length.mean, call))
            options = by_part.pop(None, [])
            for part, there in by_part.items():
                if part is not None and (total := sum(option[0] for option in there)):
                    length = pattern.parts[part]
                    body = block(f"during({_lognormal(length)})", [_choice(there, packed=True)])
                    options.append((total, length.mean, body))
            since, until = (format_clock(hour * HOUR) for hour in (band[0], band[-1] + 1))
            bands.append(block(f"if(between({since}, {until}))", [_choice(options, packed=True)]))
        return block("during(rest)", bands)

    def _macro_name(self, visit: ZoneVisit) -> str:
        if visit.use:
            return self._writer.name(f"{visit.use.verbs[0]}_{visit.use.thing}")
        if not visit.stops:
            return self._writer.name("be_out")
        place = self._sensor_map.names[visit.stops[0].spot]
        return self._writer.name(f"{'rest' if visit.calm else 'be'}_{place}")

    def _visit(self, visit: ZoneVisit) -> str:
        length = _lognormal(visit.length)
        if visit.use:
            thing, (on, off) = ail_name(visit.use.thing), visit.use.verbs
            return f"{on}({thing}); wait({length}); {off}({thing});"
        if not visit.stops:
            return self._going_out(length)
        return block(f"during({length})", [self._stops(visit)])

    def _going_out(self, length: str) -> str:
        return f"leave({ail_name(self._door or '@exit')}); wait({length});"

    def _stops(self, visit: ZoneVisit) -> str:
        stays = [
            f"stay({self._place(stop, visit.calm)}, "
            f"{_lognormal(stop.stay)}, {_lognormal(stop.pause)});"
            for stop in visit.stops
        ]
        spent = [(stop.weight * stop.stay.mean, stop.stay.mean) for stop in visit.stops]
        return _choice([(*each, stay) for each, stay in zip(spent, stays, strict=True)])

    def _place(self, stop: Stop, calm: bool) -> str:
        if stop.stay.mean > _SITS_S:
            kinds = ["bed", "sofa", "chair"] if calm else ["sofa", "chair"]
            if seat := self._sensor_map.seat(stop.spot, self._resident.name, self._people, kinds):
                return ail_name(seat)
        self.spots.add(stop.spot)
        return self._sensor_map.names[stop.spot]


def _choice(options: list[_Option], packed: bool = False) -> str:
    """A `choose` block that gives each option its time. If `packed`, short ones share a line."""
    time, turns = sum(o[0] for o in options), sum(o[0] / o[1] for o in options)
    shares = [(spent / each / turns, spent / time, body) for spent, each, body in options]
    kept = [s for s in shares if max(s[:2]) >= min(_NEGLIGIBLE, 1 / len(shares))]
    if len(kept) == 1:
        return kept[0][2]
    kept.sort(key=lambda share: -share[0])
    lines = [block(f"weight({_figures(100 * turn)})", [body]) for turn, _, body in kept]
    if packed:
        text = " ".join(line.replace(" ", "\0") for line in lines if "\n" not in line)
        short = [line.replace("\0", " ") for line in wrap(text, _WIDTH, break_long_words=False)]
        lines = [line for line in lines if "\n" in line] + short
    return "choose {\n" + indent("\n".join(lines), "  ") + "\n}"


def _lognormal(length: FittedLength) -> str:
    return f"lognormal({rounded_duration(length.mean)}, {rounded_duration(length.deviation)})"


def rounded_duration(seconds: float) -> str:
    """A duration as text, with two significant figures, or three from 100 up."""
    unit, size = ("h", 3600) if seconds >= 18_000 else ("min", 60) if seconds >= 120 else ("s", 1)
    return f"{_figures(max(seconds, 0.1) / size)}{unit}"


def _figures(number: float) -> str:
    decimals = 0 if number >= 10 else 1 if number >= 1 else 3
    return f"{max(round(number, decimals), 0.001):.12g}"
