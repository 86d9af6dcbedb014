"""Says what a log's files leave open about its sensors and labels, and how to give it."""

from collections.abc import Sequence

from dwellsim.core.categories import CATEGORIES
from dwellsim.runs.logs.notes import listed
from dwellsim.runs.logs.reading import CodedLog

_FOR_ROOMS = (
    "To give rooms, import the log with a CSV file that is headed sensor,room. It may have the "
    "columns type, object and on_exit too."
)
_FOR_CATEGORIES = (
    "To give categories, import the log with a CSV file that is headed label,category. They are "
    f"{', '.join(CATEGORIES)}."
)


def advice(log: CodedLog, unplanned: Sequence[str]) -> list[str]:
    """The notes on rooms and categories. `unplanned` are the sensors that no plan places."""
    on_rooms = listed("Sensors with no room", [n for n in unplanned if not log.places[n].room])
    guessed = [f"{n} in {log.places[n].room}" for n in unplanned if n in log.guessed_rooms]
    on_rooms += listed("Sensors whose room is guessed from what they are on", guessed)
    pairs = zip(*(log.activities[n].to_pylist() for n in ("activity", "category")), strict=True)
    others = {label for label, category in pairs if category == "other"}
    on_labels = listed("Labels with the category other", sorted(others))
    return [
        "\n  ".join(["\n".join(notes), how])
        for notes, how in ((on_rooms, _FOR_ROOMS), (on_labels, _FOR_CATEGORIES))
        if notes
    ]
