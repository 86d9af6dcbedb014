"""The options that say what kind of home to generate."""

from dataclasses import dataclass
from typing import Annotated, Any

from dwellsim.options.kinds import ChoiceKind, CountKind, NumberKind, OptionKind, TextKind
from dwellsim.options.model import CommandOptions

MOST_RESIDENTS = 6
HOUSEHOLDS = ("single", "couple", "family", "single_parent", "flatmates")
DWELLINGS = ("bedsit", "flat", "bungalow", "house")
KITS = ("grid", "areas", "sparse", "contacts", "zigbee")


@dataclass(frozen=True, kw_only=True)
class HomeOptions(CommandOptions):
    """What a user can fix of a generated home. The rest is drawn at random."""

    residents: Annotated[
        int | None, CountKind("How many people live in a home.", 1, MOST_RESIDENTS)
    ] = None
    household: Annotated[
        str | None,
        TextKind(
            f"Who lives there: {', '.join(HOUSEHOLDS)}; or personas, as in parent,child,dog.", "WHO"
        ),
    ] = None
    size: Annotated[
        str | float | None,
        OptionKind(f"{', '.join(DWELLINGS).capitalize()}; or m², as in 60 or 40-90.", "SIZE"),
    ] = None
    kit: Annotated[str | None, ChoiceKind(f"The sensors: {', '.join(KITS)}.", "KIT", KITS)] = None
    anomalies: Annotated[
        float,
        NumberKind(
            "Falls, night wandering, skipped meals and stoves left on, in a home each week.",
            "RATE",
            0,
            50,
            "give a number from 0 to 50 a week",
        ),
    ] = 0

    def given_for_homes(self) -> dict[str, Any]:
        """Those of these options that differ from their defaults."""
        fields = HomeOptions.fields().items()
        return {n: getattr(self, n) for n, field in fields if getattr(self, n) != field.default}
