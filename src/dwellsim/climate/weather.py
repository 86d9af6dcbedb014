"""The weather: a pure function of the time, and of the seed or a weather file."""

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.climate import sky
from dwellsim.climate.spec import ClimateSpec
from dwellsim.climate.sun import SunDirection, direction, sine_and_cosine
from dwellsim.climate.weather_file import WeatherFile
from dwellsim.climate.zone_cities import place_of
from dwellsim.compiled import inner, normals, uniforms
from dwellsim.devs import DAY, HOUR, MINUTE, SECOND, Atomic, Stream
from dwellsim.messages.home import Outdoors

if TYPE_CHECKING:
    from dwellsim.devs.models import Outputs

Floats = NDArray[np.float64]

_SPELL = 3 * DAY  # between independent draws of the temperature's departure
_CLOUDS = 3 * HOUR  # the same for cloud and rain
_YEAR_S = 365.2422 * 86_400
_COLDEST_S = 20 * 86_400  # late January, in the north
#: Below this light outdoors, people want a lamp indoors.
DARK_LUX = 2_000


class WeatherConditions(NamedTuple):
    """The weather at a series of times."""

    temperature: Floats
    vapour: Floats  # g/m³
    lux: Floats  # on a level surface
    rain: NDArray[np.bool_]
    #: As in SunDirection.
    east: Floats
    north: Floats
    up: Floats
    #: As in Sunlight, in W/m² and in lx.
    direct: Floats
    diffuse: Floats
    direct_lux: Floats
    diffuse_lux: Floats


@inner
def saturation(celsius: Any) -> Any:
    """The most water that air holds, in g/m³, by the Magnus formula."""
    return 216.7 * 6.112 * np.exp(17.62 * celsius / (243.12 + celsius)) / (273.15 + celsius)


class Weather:
    """The model of the weather. It keeps no state, so it can be asked about any time."""

    def __init__(
        self, spec: ClimateSpec, start: datetime, seed: int, file: WeatherFile | None = None
    ) -> None:
        self.spec, self.start_s, self.file = spec.outdoor, start.timestamp(), file
        north, east = place_of(start)
        self.latitude = north if spec.latitude is None else spec.latitude
        self.longitude = east if spec.longitude is None else spec.longitude
        if file:
            self.latitude, self.longitude, _ = file.place
        self.spells, self.clouds = (
            Stream(seed, "weather", "spells"),
            Stream(seed, "weather", "clouds"),
        )

    @property
    def key(self) -> int:
        """A number that changes when a copy of the simulation is given a new seed."""
        return self.spells.key

    def at(self, times: NDArray[np.int64]) -> WeatherConditions:
        epoch_s = self.start_s + times / SECOND
        sun = direction(epoch_s, self.latitude, self.longitude)
        return _recorded(self.file, epoch_s, sun) if self.file else self._drawn(times, epoch_s, sun)

    def _drawn(
        self, times: NDArray[np.int64], epoch_s: Floats, sun: SunDirection
    ) -> WeatherConditions:
        spec = self.spec
        _, winter = sine_and_cosine(2 * np.pi * (epoch_s - _COLDEST_S) / _YEAR_S)
        season = -winter * np.sign(self.latitude)
        first, second, share = _draws_around(times, _SPELL, normals, self.spells)
        sine, cosine = sine_and_cosine(share * np.pi / 2)
        spell = first * cosine + second * sine
        mean = spec.temperature + spec.seasonal * season + spec.spells * spell
        solar_hour = epoch_s / 3600 + self.longitude / 15
        _, afternoon = sine_and_cosine(2 * np.pi * (solar_hour - 15) / 24)
        temperature = mean + spec.daily * afternoon
        vapour = np.minimum(saturation(mean) * spec.humidity / 100, saturation(temperature))

        before, after, share = _draws_around(times, _CLOUDS, uniforms, self.clouds)
        cloud = before + (after - before) * share
        rain = np.where(share < 0.5, before, after) >= 1 - spec.rain
        lux = sky.clear_sky_lux(sun) * sky.passing_clouds(cloud)
        heat = sky.split_by_cover(lux / sky.LUMENS_PER_WATT, sun.up, cloud)
        light = (each * sky.LUMENS_PER_WATT for each in heat)
        return WeatherConditions(temperature, vapour, lux, rain, *sun, *heat, *light)


def _draws_around(
    times: NDArray[np.int64], gap: int, draw: Callable[[np.uint64, Any], Floats], stream: Stream
) -> tuple[Floats, Floats, Floats]:
    """Of draws `gap` apart, those before and after each time, and its share of the way."""
    nth = times // gap
    first, last = (nth.min(), nth.max()) if len(nth) else (0, 0)
    drawn, place = draw(np.uint64(stream.key), np.arange(first, last + 2)), nth - first
    return drawn[place], drawn[1:][place], (times - nth * gap) / gap


def _recorded(file: WeatherFile, epoch_s: Floats, sun: SunDirection) -> WeatherConditions:
    steps = file.steps_at(epoch_s)
    temperature, humidity, cover = file.between(
        steps - 1, file.temperature, file.humidity, file.cover
    )
    direct, diffuse, direct_lux, diffuse_lux = file.between(steps - 0.5, *file.heat, *file.light)
    # Interpolation would spread the first and last hour's light into the night, and a file has
    # little or no twilight.
    is_up = sun.up > 0
    limit = np.minimum(2 * sky.clear_sky_lux(sun) / np.maximum(diffuse_lux, 1e-9), 1)
    twilight = sky.twilight_lux(sun) * sky.passing_clouds(cover)
    heat = direct * is_up, diffuse * limit
    light = direct_lux * is_up, np.maximum(diffuse_lux * limit, twilight)
    vapour, lux = saturation(temperature) * humidity / 100, light[0] * sun.up + light[1]
    rain = file.rain.take(steps.astype(np.int64), mode="clip")
    return WeatherConditions(temperature, vapour, lux, rain, *sun, *heat, *light)


_FORESEEN, _SKY_STEP = 7 * DAY, 2 * MINUTE


class DaylightAndRain(Atomic):
    """A model that sends whether it is dark and whether it rains, at first and at each change."""

    def __init__(self, name: str, weather: Weather) -> None:
        super().__init__(name)
        self.outdoors = self.output_port("outdoors")
        self.weather = weather
        #: The latest first.
        self.changes: list[tuple[int, Outdoors]] = []
        self._look_ahead(0)

    def time_advance(self) -> int:
        return self.changes[-1][0] - self.now

    def output(self) -> "Outputs":
        return [(self.outdoors, self.changes[-1][1])]

    def internal(self) -> None:
        self.changes.pop()
        if not self.changes:
            self._look_ahead(self.now + 1)

    def redraw(self) -> bool:
        self._look_ahead(self.now)
        return True

    def start_at(self, now: int) -> None:
        """Send how it is `now`, and go on as if it had run from the start."""
        self._look_ahead(now - now % (_FORESEEN - _SKY_STEP + 1))
        _, latest = next(change for change in self.changes if change[0] <= now)
        self.changes = [*(change for change in self.changes if change[0] > now), (now, latest)]

    def _look_ahead(self, since: int) -> None:
        times = since + np.arange(0, _FORESEEN, _SKY_STEP)
        conditions = self.weather.at(times)
        dark, rain = conditions.lux < DARK_LUX, conditions.rain
        chosen = np.concatenate([[True], (dark[1:] != dark[:-1]) | (rain[1:] != rain[:-1])])
        chosen[-1] = True
        states = map(Outdoors, dark[chosen].tolist(), rain[chosen].tolist())
        self.changes = list(zip(times[chosen].tolist(), states, strict=True))[::-1]
