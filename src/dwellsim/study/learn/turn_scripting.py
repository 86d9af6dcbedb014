"""Writes visits that are fitted turn by turn as AIL."""

from collections.abc import Callable
from dataclasses import replace

from dwellsim.sensors.gauges import Gauge
from dwellsim.study.learn.activity_patterns import ZoneVisit
from dwellsim.study.learn.ail_text import choice, lognormal
from dwellsim.study.learn.household import FittedHousehold
from dwellsim.study.learn.lengths import FittedLength
from dwellsim.study.learn.turns import TurnAct
from dwellsim.study.script_writer import ScriptWriter, ail_name, block

#: A mat is ON for about this much longer than someone rests on it, and OFF likewise.
_STEP_S = 0.4
_ONE_TURN = 1.2


class TurnScript:
    """The writer of one resident's turns. It defines a macro for each object that they use."""

    def __init__(
        self,
        writer: ScriptWriter,
        household: FittedHousehold,
        place: Callable[[int, list[str]], str],
    ) -> None:
        """`place` names a spot, or a seat there that is of one of some kinds."""
        self._writer, self._household, self._place = writer, household, place
        self._sensor_map = household.sensor_map
        self._macros: dict[tuple[int, bool], str] = {}
        if self._sensor_map.is_motion.any() and not self._sensor_map.is_dense:
            writer.lines.append("// One small movement of that length.")
            self._stir = writer.define(writer.name("stir"), ["fidget(length, 0, 1d);"], "length")

    def visit(self, visit: ZoneVisit, lights: str) -> str:
        """`lights` is what they do about the light, if the log does not show it."""
        assert visit.turns
        acts, pauses, count = visit.turns.acts, visit.turns.pauses, visit.turns.count
        if not acts:
            return _pausing(pauses, 0)
        is_motion, hold_s = self._sensor_map.is_motion[visit.zone], self._hold_s(visit.zone)
        options = [
            (a.weight * (s := a.length.mean if a.length else 1), s, self._act(a)) for a in acts
        ]
        turn = [choice(options, packed=True), _pausing(pauses, hold_s if is_motion else -_STEP_S)]
        if count.mean > _ONE_TURN:
            turn = [block(f"repeat(lognormal({count.mean:.1f}, {count.deviation:.1f}))", turn)]
        if visit.lit is not None:
            lit = f"chance({visit.lit:.2g}) {{ light_on(); }} else {{ light_off(); }}"
            lights = lit if visit.lit else "light_off();"
        seats = (
            ["bed", "sofa", "chair"][lights != "light_off();" :] if is_motion and visit.calm else []
        )
        return "\n".join([f"goto({self._place(visit.zone, seats)}); {lights}", *turn])

    def _hold_s(self, spot: int) -> float:
        return self._household.holds.get(self._sensor_map.sensors[spot].name, 0)

    def _act(self, act: TurnAct) -> str:
        if act.length and self._sensor_map.is_motion[act.spot]:
            return f"{self._stir}({lognormal(_shifted(act.length, -self._hold_s(act.spot)))});"
        key = act.spot, act.length is None
        if key not in self._macros:
            self._macros[key] = self._define(*key)
        step_s = _STEP_S * self._sensor_map.is_mat[act.spot]
        length = lognormal(_shifted(act.length, -step_s)) if act.length else ""
        return f"{self._macros[key]}({length});"

    def _define(self, spot: int, left: bool) -> str:
        name, sensor, _ = self._sensor_map.sensors[spot]
        target = sensor.object or sensor.door or getattr(sensor, "window", None) or name
        thing, writer = ail_name(target), self._writer
        if self._sensor_map.is_mat[spot]:
            body = f"goto({thing}); lie_still(length); goto({self._place(spot, [])});"
            return writer.define(writer.name(f"rest_on_{target}"), [body], "length")
        assert isinstance(sensor, Gauge) and sensor.use_commands
        inverted = name in self._household.inverted and not self._sensor_map.on_exit[spot]
        on, off = sensor.use_commands[:: -1 if inverted else 1]
        # It may have been left open or on.
        body = f"{off}({thing}); in_full {{ lie_still(0.5); }} {on}({thing});"
        if left:
            return writer.define(writer.name(f"{on}_{target}"), [body])
        body += f" in_full {{ lie_still(length); }} {off}({thing});"
        return writer.define(writer.name(f"use_{target}"), [body], "length")


def _pausing(pauses: list[tuple[int, FittedLength]], more_s: float) -> str:
    options = [
        (weight * each.mean, each.mean, f"lie_still({lognormal(_shifted(each, more_s))});")
        for weight, each in pauses
    ]
    return choice(options, packed=True)


def _shifted(length: FittedLength, seconds: float) -> FittedLength:
    """That much longer on average, with about the same deviation."""
    mean = max(length.mean + seconds, 0.1)
    return replace(length, mean=mean, spread=min(length.spread * length.mean / mean, 1.2))
