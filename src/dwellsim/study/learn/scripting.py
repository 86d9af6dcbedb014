"""Writes a resident's manners as AIL macros."""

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

#: The time that goes to it, the length of one turn of it, and what to do.
_Option = tuple[float, float, str]


class TwinScript:
    """`text` is the AIL, which calls on the places in `spots`."""

    def __init__(self, resident: FittedResident, household: FittedHousehold) -> None:
        self._resident, self._ground = resident, household.ground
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
        staying = f"goto(place); fidget(length, pause, {_lognormal(household.stir)});"
        writer.lines.append("// Go there and stay so long, with such pauses between movements.")
        writer.define(stay, [staying], "place", "length", "pause")
        for label, macro in self.doing.items():
            writer.lines.append(f"\n// {label}")
            writer.define(macro, self._activity(label))
        writer.lines.append("\n// All other time: where they go, by the time of day.")
        writer.define(self.between, [self._free_time(resident.manners[FREE])])
        self.text = writer.text()

    def _activity(self, label: str) -> list[str]:
        entries = [e for e in self._resident.track.diary.entries if e.episode.label == label]
        if not (parts := fit_parts(entries)):
            return self._spending(label)
        own, body, reached = self._called(label), [], 0.0
        for part in parts:
            if part.begins - reached >= 0.01:
                body.append(block(f"during({part.begins - reached:.0%})", [own]))
            share = part.ends - part.begins
            length = f"{share:.0%}" if share > 0.1 else _lognormal(part.length)
            length = "rest" if part.ends > 0.99 and part.chance > 0.9 else length
            doing = block(f"during({length})", [self._called(part.label)])
            doing = block(f"activity({ail_name(part.label)})", [doing])
            body.append(doing if part.chance == 1 else block(f"chance({part.chance:.2g})", [doing]))
            reached = max(reached, part.begins) + part.chance * share
        return [*body, own]

    def _called(self, label: str) -> str:
        """The call of a macro that spends the rest of the time as in that activity itself."""
        if label not in self._written:
            name = self._writer.name(f"as_in_{label}")
            self._written[label] = self._writer.define(name, self._spending(label))
        return f"{self._written[label]}();"

    def _spending(self, label: str) -> list[str]:
        manner = self._resident.manners[self._resident.track.diary.labels.index(label)]
        if len(manner.haunts) == 1 and not manner.haunts[0].stops:
            body = [self._going_out("rest")]
        elif len(manner.haunts) == 1:
            body = [block("during(rest)", [self._stops(manner.haunts[0])])]
        elif manner.haunts:
            options = [(h.seconds.sum(), h.visit.mean, self._visit(h)) for h in manner.haunts]
            body = [block("during(rest)", [_choice(options)])]
        else:
            body = [self._idle]
        for thing, (on, off), *_ in manner.throughout:
            body = [f"{on}({ail_name(thing)});", *body, f"{off}({ail_name(thing)});"]
        return body

    def _free_time(self, manner: ActivityPattern) -> str:
        if not manner.haunts:
            return self._idle
        calls = [
            f"{self._writer.define(self._title(h), [self._visit(h)])}();" for h in manner.haunts
        ]
        bands = []
        for band in self._bands:
            spent = [smoothed(haunt.seconds)[band].sum() for haunt in manner.haunts]
            spent = spent if sum(spent) > 1 else [h.seconds.sum() for h in manner.haunts]
            by_floor: dict[int | None, list[_Option]] = {}
            for haunt, seconds, call in zip(manner.haunts, spent, calls, strict=True):
                about = haunt.stops and not haunt.calm and manner.floors
                floor = int(self._ground.floors[haunt.zone]) if about else None
                by_floor.setdefault(floor, []).append((seconds, haunt.visit.mean, call))
            options = by_floor.pop(None, [])
            for floor, there in by_floor.items():
                if floor is not None and (total := sum(option[0] for option in there)):
                    length = manner.floors[floor]
                    body = block(f"during({_lognormal(length)})", [_choice(there, packed=True)])
                    options.append((total, length.mean, body))
            since, until = (format_clock(hour * HOUR) for hour in (band[0], band[-1] + 1))
            bands.append(block(f"if(between({since}, {until}))", [_choice(options, packed=True)]))
        return block("during(rest)", bands)

    def _title(self, haunt: ZoneVisit) -> str:
        if haunt.use:
            return self._writer.name(f"{haunt.use.verbs[0]}_{haunt.use.thing}")
        if not haunt.stops:
            return self._writer.name("be_out")
        place = self._ground.names[haunt.stops[0].spot]
        return self._writer.name(f"{'rest' if haunt.calm else 'be'}_{place}")

    def _visit(self, haunt: ZoneVisit) -> str:
        length = _lognormal(haunt.visit)
        if haunt.use:
            thing, (on, off) = ail_name(haunt.use.thing), haunt.use.verbs
            return f"{on}({thing}); wait({length}); {off}({thing});"
        if not haunt.stops:
            return self._going_out(length)
        return block(f"during({length})", [self._stops(haunt)])

    def _going_out(self, length: str) -> str:
        return f"leave({ail_name(self._door or '@exit')}); wait({length});"

    def _stops(self, haunt: ZoneVisit) -> str:
        stays = [
            f"stay({self._place(stop, haunt.calm)}, "
            f"{_lognormal(stop.stay)}, {_lognormal(stop.pause)});"
            for stop in haunt.stops
        ]
        spent = [(stop.weight * stop.stay.mean, stop.stay.mean) for stop in haunt.stops]
        return _choice([(*each, stay) for each, stay in zip(spent, stays, strict=True)])

    def _place(self, stop: Stop, calm: bool) -> str:
        if stop.stay.mean > _SITS_S:
            kinds = ["bed", "sofa", "chair"] if calm else ["sofa", "chair"]
            if seat := self._ground.seat(stop.spot, self._resident.name, self._people, kinds):
                return ail_name(seat)
        self.spots.add(stop.spot)
        return self._ground.names[stop.spot]


def _choice(options: list[_Option], packed: bool = False) -> str:
    """If `packed`, short options share a line."""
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
    return f"lognormal({rough(length.mean)}, {rough(length.deviation)})"


def rough(seconds: float) -> str:
    """A duration in two figures, or in three from 100 up."""
    unit, size = ("h", 3600) if seconds >= 18_000 else ("min", 60) if seconds >= 120 else ("s", 1)
    return f"{_figures(max(seconds, 0.1) / size)}{unit}"


def _figures(number: float) -> str:
    decimals = 0 if number >= 10 else 1 if number >= 1 else 3
    return f"{max(round(number, decimals), 0.001):.12g}"
