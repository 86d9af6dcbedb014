"""Generates one home from a seed, as the text of an ordinary scenario."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from dwellsim.core.specs.durations import format_duration
from dwellsim.core.units import DAY
from dwellsim.homes import kits
from dwellsim.homes.draws import HomeDraws
from dwellsim.homes.dwellings import draw_dwelling
from dwellsim.homes.households import HomePeople
from dwellsim.homes.places import draw_place
from dwellsim.homes.residents import people_entries
from dwellsim.homes.text import home_text
from dwellsim.homes.wishes import check_options
from dwellsim.options.homes import HomeOptions

DEFAULT_DURATION = 14 * DAY


@dataclass(frozen=True)
class GeneratedHome:
    """A generated scenario, and the facts by which it differs from others."""

    data: dict[str, Any]
    seed: int
    residents: int
    household: str
    area_m2: float
    rooms: int
    kit: str
    dwelling: str

    @cached_property
    def text(self) -> str:
        """The scenario as YAML, for people to read and edit."""
        return home_text(self.data)

    @property
    def json_text(self) -> str:
        """The same scenario as JSON, which is many times quicker to write and to load."""
        return json.dumps(self.data, default=str)


def generate_home(
    seed: int, options: HomeOptions, duration_us: int | None = None, timezone: str | None = None
) -> GeneratedHome:
    """The same seed and options always give the same home. That seed is its scenario's too."""
    wishes = check_options(options)
    people = wishes.draw_people(HomeDraws(seed, "household"))
    home = draw_dwelling(people, wishes.size, HomeDraws(seed, "plan"))
    kit = options.kit or HomeDraws(seed, "choice of kit").by_weight(kits.SHARES)
    city, setting = draw_place(HomeDraws(seed, "place"), timezone)
    area_m2, climate = home.shell.area_m2(), setting.pop("climate")
    actuators = kits.kit_actuators(kit, climate)
    data = {
        "name": f"home-{seed}",
        "about": f"A {home.dwelling} of {area_m2:.0f} m² in {city.name}, for {_described(people)}, "
        f"with the kit {kit}.",
        "seed": seed,
        **setting,
        "duration": format_duration(duration_us or DEFAULT_DURATION),
        "plan": home.plan(),
        "climate": climate,
        "sensors": kits.fit_kit(kit, home, HomeDraws(seed, "kit")),
        **({"actuators": actuators} if actuators else {}),
        "people": people_entries(seed, people, home, options.anomalies),
    }
    return GeneratedHome(
        data,
        seed,
        len(people.residents()),
        people.kind,
        area_m2,
        len(home.shell.rooms),
        kit,
        home.dwelling,
    )


def _described(people: HomePeople) -> str:
    count = len(people.residents())
    return {
        "single": "one person",
        "couple": "a couple",
        "family": f"a family of {count}",
        "single_parent": f"a single parent's family of {count}",
        "flatmates": f"{count} flatmates",
    }[people.kind]
