"""Writes a resident's fitted activity patterns as AIL macros."""

from dwellsim.core.specs.calendar import format_clock
from dwellsim.core.units import HOUR
from dwellsim.study.learn.activity_patterns import ActivityPattern, Stop, ZoneVisit
from dwellsim.study.learn.ail_text import ChoiceOption, choice, lognormal
from dwellsim.study.learn.bands import HOUR_S, HOURS, smoothed
from dwellsim.study.learn.diaries import FREE
from dwellsim.study.learn.habits import fit_parts
from dwellsim.study.learn.household import FittedHousehold, FittedResident
from dwellsim.study.learn.turn_scripting import TurnScript
from dwellsim.study.script_writer import ScriptWriter, ail_name, block

_SITS_S = 60
_MOSTLY_OUT = 0.8
#: At a shorter stop, nobody switches a light.
_LIGHTS_S = 30
#: A part that begins later than this share of its activity comes after the rest of that.
_AT_THE_END = 0.97


class TwinScript:
    """One resident's script. `text` is the AIL, and `spots` are the spots that it goes to."""

    def __init__(self, resident: FittedResident, household: FittedHousehold) -> None:
        self._resident, self._sensor_map = resident, household.sensor_map
        self._bands, self._leaves_open = household.bands, household.leaves_open
        meals = (
            household.habit_of(meal) for meal in household.meals if resident.name in meal.habits
        )
        #: The hours in which they may be called to a shared meal, and so do not set out.
        self._stays_in = {
            hour % HOURS
            for each in meals
            for hour in range(
                int(each.start[0] - each.lead) // HOUR_S, int(each.start[1]) // HOUR_S + 1
            )
        }
        self._people = [each.name for each in household.residents]
        self._door = resident.track.outings()[0] or next(iter(self._sensor_map.exits), None)
        diary = resident.track.diary
        out = sum(s for n, s in enumerate(diary.seconds()) if diary.category(n) == "out")
        is_a_guest = self._door and out > _MOSTLY_OUT * diary.seconds().sum()
        #: For free time, if they set off no sensor then in the log.
        self._idle = self._going_out("rest") if is_a_guest else "lie_still(rest);"
        self._writer = writer = ScriptWriter()
        stay, settle, self._lights = map(writer.name, ("stay", "settle", "lights"))
        self._written: dict[str, str] = {}
        self.spots: set[int] = set()
        labels = resident.track.diary.labels
        #: The macro for free time, and for each activity by its label.
        self.between = writer.name(labels[FREE])
        self.doing = {
            label: writer.name(f"do_{label}")
            for label in dict.fromkeys(habit.label for habit in resident.habits)
        }
        writer.define(self._lights, ["if(dark) { light_on(); } else { light_off(); }"])
        if self._sensor_map.is_dense:
            staying = f"fidget(length, pause, {lognormal(household.fidget)});"
            writer.lines.append("// Go there and stay so long, with such pauses between movements.")
            writer.define(stay, [f"goto(place); {staying}"], "place", "length", "pause")
            writer.define(settle, [f"goto(place); lights(); {staying}"], "place", "length", "pause")
        self._turns = TurnScript(writer, household, self._spot)
        for label, macro in self.doing.items():
            writer.lines.append(f"\n// {label}")
            writer.define(macro, self._activity(label))
        writer.lines.append("\n// All other time: where they go, by the time of day.")
        writer.define(self.between, [self._free_time(resident.patterns[FREE])])
        #: The macro that ends an outing in time for a shared meal, if they have such outings.
        self.coming_home = None
        goes_out = any(visit.is_out for visit in resident.patterns[FREE].visits)
        if goes_out and any(resident.name in meal.habits for meal in household.meals):
            self.coming_home = writer.define(writer.name("be_home"), ["come_home();"])
        self.text = writer.text()

    def _activity(self, label: str) -> list[str]:
        entries = [e for e in self._resident.track.diary.entries if e.episode.label == label]
        if not (parts := fit_parts(entries)):
            return self._statements_for(label)
        own, body, reached = self._call_for(label), [], 0.0
        for part in parts:
            if part.begins > _AT_THE_END:
                body += [own] if own not in body else []
            elif part.begins - reached >= 0.01:
                body.append(block(f"during({part.begins - reached:.0%})", [own]))
            share = part.ends - part.begins
            length = f"{share:.0%}" if share > 0.1 else lognormal(part.length)
            length = (
                "rest" if part.ends > 0.99 and part.chance > 0.9 and own not in body else length
            )
            doing = block(f"during({length})", [self._call_for(part.label)])
            doing = block(f"activity({ail_name(part.label)})", [doing])
            body.append(doing if part.chance == 1 else block(f"chance({part.chance:.2g})", [doing]))
            reached = max(reached, part.begins) + part.chance * share
        return body if own in body else [*body, own]

    def _call_for(self, label: str) -> str:
        """A call of the macro that spends the rest of the time on that activity."""
        if label not in self._written:
            name = self._writer.name(f"as_in_{label}")
            self._written[label] = self._writer.define(name, self._statements_for(label))
        return f"{self._written[label]}();"

    def _statements_for(self, label: str) -> list[str]:
        context = self._resident.track.diary.labels.index(label)
        pattern = self._resident.patterns[context]
        unlit = self._resident.track.diary.category(context) == "sleep"
        if len(pattern.visits) == 1 and pattern.visits[0].is_out:
            body = [self._going_out("rest")]
        elif len(pattern.visits) == 1 and pattern.visits[0].stops:
            body = [block("during(rest)", [self._stops(pattern.visits[0], unlit)])]
        elif pattern.visits:
            options = [
                (h.seconds.sum(), h.length.mean, self._visit(h, unlit)) for h in pattern.visits
            ]
            body = [block("during(rest)", [choice(options)])]
        else:
            body = ["lie_still(rest);"]
        body = ["light_off();", *body] if unlit else body
        for thing, (on, off), *_ in pattern.throughout:
            body = [f"{on}({ail_name(thing)});", *body, f"{off}({ail_name(thing)});"]
        return body

    def _free_time(self, pattern: ActivityPattern) -> str:
        if not pattern.visits:
            return self._idle
        calls = [
            f"{self._writer.define(self._macro_name(h), [self._visit(h, unlit=False)])}();"
            for h in pattern.visits
        ]
        bands = []
        for band in self._bands:
            spent = [smoothed(visit.seconds)[band].sum() for visit in pattern.visits]
            spent = spent if sum(spent) > 1 else [h.seconds.sum() for h in pattern.visits]
            by_part: dict[int | None, list[ChoiceOption]] = {}
            for visit, seconds, call in zip(pattern.visits, spent, calls, strict=True):
                if visit.is_out and self._stays_in.intersection(band):
                    continue
                about = visit.stops and not visit.calm and pattern.parts
                part = int(self._sensor_map.parts[visit.zone]) if about else None
                by_part.setdefault(part, []).append((seconds, visit.length.mean, call))
            options = by_part.pop(None, [])
            for part, there in by_part.items():
                if part is not None and (total := sum(option[0] for option in there)):
                    length = pattern.parts[part]
                    body = block(f"during({lognormal(length)})", [choice(there, packed=True)])
                    options.append((total, length.mean, body))
            options = options if sum(each[0] for each in options) else [(1, 1, "lie_still(10min);")]
            since, until = (format_clock(hour * HOUR) for hour in (band[0], band[-1] + 1))
            bands.append(block(f"if(between({since}, {until}))", [choice(options, packed=True)]))
        return block("during(rest)", bands)

    def _macro_name(self, visit: ZoneVisit) -> str:
        if visit.use:
            return self._writer.name(f"{visit.use.verbs[0]}_{visit.use.thing}")
        if visit.is_out or visit.zone < 0:
            return self._writer.name("be_out" if visit.is_out else "keep_still")
        place = self._sensor_map.names[visit.stops[0].spot if visit.stops else visit.zone]
        return self._writer.name(f"{'rest' if visit.calm else 'be'}_{place}")

    def _visit(self, visit: ZoneVisit, unlit: bool) -> str:
        """With `unlit`, they switch on no light unless the log shows that."""
        length = lognormal(visit.length)
        if visit.use:
            thing, (on, off) = ail_name(visit.use.thing), visit.use.verbs
            using, ending = f"{on}({thing}); wait({length});", f"{off}({thing});"
            if left := visit.use.left:
                return f"{ending} wait(1); {using} chance({1 - left:.2g}) {{ {ending} }}"
            return f"{using} {ending}"
        if visit.turns:
            return self._turns.visit(visit, "light_off();" if unlit else f"{self._lights}();")
        if visit.is_out:
            return self._going_out(length)
        return block(f"during({length})", [self._stops(visit, unlit)])

    def _going_out(self, length: str) -> str:
        return f"leave({ail_name(self._door or '@exit')}); wait({length});"

    def _stops(self, visit: ZoneVisit, unlit: bool) -> str:
        stays = [self._stay(stop, visit.calm, unlit) for stop in visit.stops]
        spent = [(stop.weight * stop.stay.mean, stop.stay.mean) for stop in visit.stops]
        return choice([(*each, stay) for each, stay in zip(spent, stays, strict=True)])

    def _stay(self, stop: Stop, calm: bool, unlit: bool) -> str:
        macro, place = (
            "stay" if unlit or stop.stay.mean < _LIGHTS_S else "settle",
            self._place(stop, calm),
        )
        staying = f"{macro}({place}, {lognormal(stop.stay)}, {lognormal(stop.pause)});"
        private = self._leaves_open and self._sensor_map.room_kind(stop.spot) == "bathroom"
        return f"goto({place}); shut_doors(); {staying}" if private else staying

    def _place(self, stop: Stop, calm: bool) -> str:
        kinds = ["bed", "sofa", "chair"] if calm else ["sofa", "chair"]
        return self._spot(stop.spot, kinds if stop.stay.mean > _SITS_S else [])

    def _spot(self, spot: int, seats: list[str]) -> str:
        """The name of a seat of one of these kinds at that spot, or else of the spot."""
        if seats and (
            seat := self._sensor_map.seat(spot, self._resident.name, self._people, seats)
        ):
            return ail_name(seat)
        self.spots.add(spot)
        return self._sensor_map.names[spot]
