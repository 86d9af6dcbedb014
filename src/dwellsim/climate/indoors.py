"""Steps the air of every room on its own time grid, as in docs/reference/climate.md."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.climate.appliances import HEAT, VAPOUR, ApplianceGains
from dwellsim.climate.building import NO_FIXTURE, NO_PANE, ThermalBuilding, thermal_building
from dwellsim.climate.comfort import blank_tallies, count_step, tally_rows
from dwellsim.climate.levels import ActuatorLevels, Dimmings
from dwellsim.climate.spec import ClimateSpec, RoomClimate
from dwellsim.climate.weather import Weather, WeatherConditions, saturation
from dwellsim.climate.windows import let_in_sun
from dwellsim.compiled import compiled, inner
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import DAY, SECOND
from dwellsim.messages.air import AirValues, Switches
from dwellsim.messages.home import ActuatorLevel, LightLevel
from dwellsim.messages.movement import TileEntries
from dwellsim.messages.records import Records, record
from dwellsim.messages.rows import Rows
from dwellsim.messages.sharing import shared
from dwellsim.space import Plan, PlanSpec
from dwellsim.space.actuators import THERMOSTAT_BAND_K, ActuatorSpec
from dwellsim.space.layout import NO_ROOM

Floats = NDArray[np.float64]

STEP = 30 * SECOND
_STEP_S = STEP / SECOND
_STEPS_AHEAD = 720
_AIR_J_M3K = 1_200.0
_PERSON_W, _PERSON_VAPOUR_G_S = 80.0, 45 / 3600
_MOISTURE_BUFFER = 1.5  # surfaces take up half as much again as the air does
_MOST_MIXED = 0.1  # of the smaller room in one step through one link, which keeps it stable
#: How a room's air responds to its gains in one step, at this `flow` from outdoors.
_RESPONSE = record(float64="flow heat vapour co2")
#: The share of the difference between a link's two rooms by which each changes in one step.
_EXCHANGE = record(float64="air_a air_b heat_a heat_b")


class _AirState(NamedTuple):
    temperature: Floats
    vapour: Floats
    co2: Floats
    #: How many adults the people in each room amount to, and each agent does.
    people: Floats
    size_of_agent: Floats
    room_of_agent: NDArray[np.int64]
    on: NDArray[np.int64]
    #: For each fixture, the microseconds that it is on in this step, unless it is switched again.
    time_on: NDArray[np.int64]
    #: For each fixture, the share of its light and heat that it gives while it is on.
    brightness: Floats


@shared
class _Outside(NamedTuple):
    """The weather and the setback at each step from the `first` on. Read-only."""

    #: That of the Weather. A copy with a new seed has another.
    key: int
    first: int
    weather: WeatherConditions
    setback: Floats

    @property
    def stop(self) -> int:
        return self.first + len(self.setback)


class IndoorClimate:
    """The model of the air in all rooms.

    Each step takes the people and the lights as they are just before its end. A door or a window
    counts for the share of the step in which it is open, and an appliance with a load pattern
    with its mean over the step.
    """

    step = STEP

    def __init__(
        self,
        spec: ClimateSpec,
        plan_spec: PlanSpec,
        plan: Plan,
        weather: Weather,
        calendar: Calendar,
        sizes: Sequence[float],
        actuators: Sequence[ActuatorSpec] = (),
        seed: int = 0,
    ) -> None:
        self.spec, self.weather, self.calendar = spec, weather, calendar
        self.building = thermal_building(spec, plan_spec, plan, actuators, calendar)
        self.levels = ActuatorLevels(actuators, STEP)
        self.dimmings: list[tuple[int, LightLevel]] = []
        self.appliances = ApplianceGains(plan.fixtures, len(plan_spec.rooms), seed, STEP)
        self.rate = len(plan_spec.rooms) / STEP
        self.next_time = 0
        self.plan, self.tallies = plan, blank_tallies(spec.limits, len(plan_spec.rooms))
        self.known: _Outside | None = None
        given = [spec.rooms.get(name, RoomClimate()).initial for name in plan_spec.rooms]
        setpoints = self.building.rooms["setpoint"].copy()
        governs = self.building.effects["governs_from"] == 0
        setpoints[self.building.effects["room"][governs]] = np.array(self.levels.latest)[governs]
        warmth = [
            next(t for t in (a, spec.initial, b) if t is not None)
            for a, b in zip(given, setpoints, strict=True)
        ]
        vapour = weather.at(np.zeros(1, np.int64)).vapour[0]
        on = np.array([fixture.starts_on for fixture in plan.fixtures], np.int64)
        self.state = _AirState(
            np.array(warmth, np.float64),
            np.full(len(warmth), vapour),
            np.full(len(warmth), float(spec.outdoor.co2)),
            np.zeros(len(warmth)),
            np.array(sizes, np.float64),
            np.full(len(sizes), NO_ROOM),
            on,
            on * STEP,
            np.ones(len(on)),
        )

    def adjust(self, time: int, level: ActuatorLevel | LightLevel) -> None:
        if isinstance(level, LightLevel):
            self.dimmings.append((time, level))
        else:
            self.levels.change(time, level)

    def confine(self, quantity: str, room: int, least: float, most: float) -> None:
        state = self.state
        stores = {"temperature": state.temperature, "humidity": state.vapour, "co2": state.co2}
        if (store := stores.get(quantity)) is not None:  # light is not stored
            unit = saturation(state.temperature[room]) / 100 if quantity == "humidity" else 1
            store[room] = min(max(store[room], least * unit), most * unit)

    def advance(self, entries: TileEntries, switches: Switches, until: int) -> AirValues:
        times = np.arange(self.next_time, until, STEP)
        self.next_time += len(times) * STEP
        air = AirValues(times, *np.empty((4, len(times), len(self.building.rooms))))
        co2 = float(self.spec.outdoor.co2), self.spec.co2_per_person / 3.6e6
        outside, setback = self._outside(times)
        levels = self.levels.at(times)
        loads, building = self.appliances.advance(switches, times, until), self.building
        changes = entries, switches, Dimmings.taken_from(self.dimmings, until)
        results = air, self.tallies
        _simulate(building, self.state, *changes, levels, loads, outside, setback, co2, *results)
        return air

    def totals(self) -> Iterable[Rows]:
        return tally_rows(self.tallies, self.plan, STEP)

    def _outside(self, times: NDArray[np.int64]) -> tuple[WeatherConditions, Floats]:
        """The weather and the setback at these steps, which are the next."""
        known, count, first = self.known, len(times), self.next_time // STEP - len(times)
        if known is None or known.key != self.weather.key or first + count > known.stop:
            # Working them out for one step costs about as much as for hundreds.
            ahead = np.arange(first, first + max(count, _STEPS_AHEAD)) * STEP
            known = _Outside(self.weather.key, first, self.weather.at(ahead), self._setback(ahead))
            self.known = known if count < _STEPS_AHEAD else None
        part = slice(first - known.first, first - known.first + count)
        return WeatherConditions._make([each[part] for each in known.weather]), known.setback[part]

    def _setback(self, times: NDArray[np.int64]) -> Floats:
        """How far the setpoint is lowered at each time."""
        clock = _clock_times(self.calendar, times)
        evening, morning = self.spec.night
        at_night: NDArray[np.bool_] = (clock - evening) % DAY < (morning - evening) % DAY
        return np.where(at_night, self.spec.setback, 0.0)


def _clock_times(calendar: Calendar, steps: NDArray[np.int64]) -> NDArray[np.int64]:
    """The local time of day at each step, but for whole days. Clocks change once a day at most."""
    asked = [*steps[:: DAY // STEP].tolist(), int(steps[-1])]
    shifts = {(calendar.clock(time) - time) % DAY for time in asked}
    if len(shifts) == 1:
        return steps + shifts.pop()
    return np.concatenate([_clock_times(calendar, half) for half in np.array_split(steps, 2)])


@compiled
def _simulate(
    building: ThermalBuilding,
    state: _AirState,
    entries: TileEntries,
    switches: Switches,
    dimmings: Dimmings,
    levels: Floats,
    loads: Floats,
    outside: WeatherConditions,
    setback: Floats,
    co2: tuple[float, float],
    air: AirValues,
    tallies: Records,
) -> None:
    rooms, links, _, room_of, effects, panes = building
    temperature, vapour, ppm, people, size_of_agent, room_of_agent, on, time_on, brightness = state
    heat, moisture, lamps, fresh = np.zeros((4, len(rooms)))
    actuator_heat, actuator_flow, sun, daylight = np.zeros((4, len(rooms)))
    shade = np.zeros(len(panes))
    thermostat = np.full(len(rooms), np.nan)
    responses, exchanges = np.zeros(len(rooms), _RESPONSE), np.zeros(len(links), _EXCHANGE)
    entry = switch = dimming = 0
    switched = True  # in this step; at first, perhaps before this call
    for step in range(len(air.time) + 1):
        time = air.time[step] if step < len(air.time) else 2**62
        while entry < len(entries.time) and entries.time[entry] < time:
            agent, tile = entries.agent[entry], entries.tile[entry]
            before, after = room_of_agent[agent], NO_ROOM if tile < 0 else room_of[tile]
            people[before] -= size_of_agent[agent] * (before != NO_ROOM)
            people[after] += size_of_agent[agent] * (after != NO_ROOM)
            room_of_agent[agent], entry = after, entry + 1
        while switch < len(switches.time) and switches.time[switch] < time:
            fixture, now_on = switches.fixture[switch], switches.on[switch]
            time_on[fixture] += (now_on - on[fixture]) * (STEP - switches.time[switch] % STEP)
            on[fixture], switch, switched = now_on, switch + 1, True
        while dimming < len(dimmings.time) and dimmings.time[dimming] < time:
            brightness[dimmings.fixture[dimming]] = dimmings.level[dimming]
            dimming, switched = dimming + 1, True
        if step == len(air.time):
            break
        if switched:
            _add_up(building, on, time_on, brightness, heat, moisture, lamps, fresh)
            _set_exchanges(rooms, links, time_on, exchanges)
        if len(effects):
            _actuate(effects, levels[step], time, actuator_heat, actuator_flow, shade, thermostat)
        if time > 0:
            _mix(links, exchanges, temperature, vapour, ppm)
        let_in_sun(panes, outside, step, time, shade, temperature, sun, daylight)
        for number in range(len(rooms)):
            room = rooms[number]
            if time > 0:
                wanted = thermostat[number]
                if math.isnan(wanted):
                    wanted = room["setpoint"] - setback[step]
                short = (wanted - temperature[number]) / THERMOSTAT_BAND_K + 0.5
                # No more than would cross the band in one step, or a light room would oscillate.
                heater = min(room["heating"], room["capacity"] * THERMOSTAT_BAND_K / _STEP_S) * min(
                    max(short, 0.0), 1.0
                )
                tallies[number]["heating"] += heater
                gains = (
                    heater
                    + heat[number]
                    + loads[HEAT, step, number]
                    + actuator_heat[number]
                    + people[number] * _PERSON_W
                    + sun[number]
                )
                flow, response = fresh[number] + actuator_flow[number], responses[number]
                loss = room["loss"] + _AIR_J_M3K * flow
                if flow != response["flow"] or not response["heat"]:
                    response["flow"], response["heat"] = flow, _response(loss, room["capacity"])
                    response["vapour"] = _response(flow, room["volume"] * _MOISTURE_BUFFER)
                    response["co2"] = _response(flow, room["volume"])
                gains += loss * (outside.temperature[step] - temperature[number])
                temperature[number] += gains * response["heat"]
                water = moisture[number] + people[number] * _PERSON_VAPOUR_G_S
                water += loads[VAPOUR, step, number]
                water += flow * (outside.vapour[step] - vapour[number])
                vapour[number] += water * response["vapour"]
                gas = people[number] * co2[1] * 1e6 + flow * (co2[0] - ppm[number])
                ppm[number] += gas * response["co2"]
            count_step(tallies[number], temperature[number], ppm[number], people[number])
            most = saturation(temperature[number])
            vapour[number] = min(vapour[number], most)  # the rest condenses
            air.temperature[step, number], air.co2[step, number] = temperature[number], ppm[number]
            air.humidity[step, number] = 100 * vapour[number] / most
            air.illuminance[step, number] = daylight[number] + lamps[number]
        if switched:
            for fixture in range(len(on)):
                time_on[fixture] = on[fixture] * STEP
            _add_up(building, on, time_on, brightness, heat, moisture, lamps, fresh)
            _set_exchanges(rooms, links, time_on, exchanges)
            switched = False


@inner
def _response(exchange: float, store: float) -> float:
    """Where store * d(value)/dt = source + exchange * (outside - value), the exact change of the
    value over one step is this times the right side at the step's start.
    """
    rate = exchange * _STEP_S / store
    return _STEP_S / store * (-math.expm1(-rate) / rate if rate > 0 else 1.0)


@inner
def _add_up(
    building: ThermalBuilding,
    on: NDArray[np.int64],
    time_on: NDArray[np.int64],
    brightness: Floats,
    heat: Floats,
    moisture: Floats,
    lamps: Floats,
    fresh: Floats,
) -> None:
    """What the fixtures give each room, and its flow of air from outdoors."""
    for number in range(len(building.rooms)):
        heat[number] = moisture[number] = lamps[number] = 0.0
        fresh[number] = building.rooms[number]["ventilation"]
    for fixture in range(len(building.sources)):
        source = building.sources[fixture]
        if source["room"] != NO_ROOM:
            dimmed = (1 - brightness[fixture]) * (source["heat"] - source["standby"])
            heat[source["room"]] += source["heat"] - dimmed if on[fixture] else source["standby"]
            moisture[source["room"]] += source["vapour"] * on[fixture]
            lamps[source["room"]] += source["lux"] * on[fixture] * brightness[fixture]
    for link in building.links:
        if link["first"] == NO_ROOM:
            fresh[link["second"]] += _flow(link, time_on)


@inner
def _actuate(
    effects: Any,
    levels: Floats,
    time: int,
    heat: Floats,
    flow: Floats,
    shade: Floats,
    thermostat: Floats,
) -> None:
    heat[:], flow[:], shade[:] = 0.0, 0.0, 0.0
    for number in range(len(effects)):
        actuator, level = effects[number], levels[number]
        heat[actuator["room"]] += actuator["heat"] * level
        flow[actuator["room"]] += actuator["flow"] * level
        if actuator["pane"] != NO_PANE:
            shade[actuator["pane"]] += level
        if time >= actuator["governs_from"]:
            thermostat[actuator["room"]] = level


@inner
def _flow(link: Any, time_on: NDArray[np.int64]) -> float:
    share = 0.0 if link["fixture"] == NO_FIXTURE else time_on[link["fixture"]] / STEP
    return float(link["open"] * share + link["shut"] * (1 - share))


@inner
def _set_exchanges(rooms: Any, links: Any, time_on: NDArray[np.int64], exchanges: Any) -> None:
    for number in range(len(links)):
        link, exchange = links[number], exchanges[number]
        a, b = rooms[link["first"]], rooms[link["second"]]
        swapped = min(_flow(link, time_on) * _STEP_S, _MOST_MIXED * min(a["volume"], b["volume"]))
        passed = min(
            link["conductance"] * _STEP_S + swapped * _AIR_J_M3K,
            _MOST_MIXED * min(a["capacity"], b["capacity"]),
        )
        exchange["air_a"], exchange["air_b"] = swapped / a["volume"], swapped / b["volume"]
        exchange["heat_a"], exchange["heat_b"] = passed / a["capacity"], passed / b["capacity"]


@inner
def _mix(links: Any, exchanges: Any, temperature: Floats, vapour: Floats, ppm: Floats) -> None:
    """Exchange air and heat between rooms. What one loses, the other gains."""
    for number in range(len(links)):
        a, b, share = links[number]["first"], links[number]["second"], exchanges[number]
        if a != NO_ROOM:
            gas, water = ppm[a] - ppm[b], (vapour[a] - vapour[b]) * (1 / _MOISTURE_BUFFER)
            warmth = temperature[a] - temperature[b]
            ppm[a] -= gas * share["air_a"]
            ppm[b] += gas * share["air_b"]
            vapour[a] -= water * share["air_a"]
            vapour[b] += water * share["air_b"]
            temperature[a] -= warmth * share["heat_a"]
            temperature[b] += warmth * share["heat_b"]
