"""Works out the unit of a drawing from the sizes in it, since headers are often wrong."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import numpy.typing as npt

from dwellsim.core.options import Option
from dwellsim.importers.dxf.sheet import Caption, Stroke, segments_of
from dwellsim.importers.dxf.swings import curves_in
from dwellsim.importers.plans.vocabulary import kind_of_room

Lengths = npt.NDArray[np.float64]


class Unit(NamedTuple):
    """A unit of length, with its number in $INSUNITS."""

    words: str
    centimetres: float
    code: int


UNITS = {
    "mm": Unit("millimetres", 0.1, 4),
    "cm": Unit("centimetres", 1, 5),
    "dm": Unit("decimetres", 10, 14),
    "m": Unit("metres", 100, 6),
    "in": Unit("inches", 2.54, 1),
    "ft": Unit("feet", 30.48, 2),
}
_FEET = re.compile(r"\d\s*'\s*-?\s*\d|\bsq\.? ?ft\b", re.I)
_METRIC = re.compile(r"\d\s*(m2|m²|qm)", re.I)
_SURE = 1  # the lead over the next unit, in points
_LONGEST_SIDES = 2_000


class UnitChoice(NamedTuple):
    """The unit that is taken, with a sentence on why."""

    name: str
    note: str
    doubtful: bool = False


def choose_unit(
    walls: Sequence[Stroke],
    doors: Sequence[Stroke],
    captions: Sequence[Caption],
    code: int,
    ratio: float,
) -> UnitChoice:
    """Each unit gets points for doors, walls and rooms that it makes a usual size.

    `code` is the header's unit, and `ratio` is 100 for a drawing at 1:100.
    """
    radii = np.array([c.radius for stroke in (*walls, *doors) for c in curves_in(stroke)])
    sides = segments_of(walls)
    lengths = np.abs(sides[:, 1] - sides[:, 0])
    gaps, thicknesses = _gaps_and_thicknesses(sides[np.argsort(-lengths)[:_LONGEST_SIDES]])
    thicknesses = np.append(thicknesses, [stroke.width for stroke in walls if stroke.width])
    scales = np.array([unit.centimetres for unit in UNITS.values()]) * ratio
    # Half of all that is drawn is in lines that are shorter than this one.
    ordered = np.sort(lengths)
    usual = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)] * scales
    points = (
        3 * _shares(radii, scales, 58, 125)
        + 1.5 * _shares(gaps, scales, 65, 135)
        + 1.5 * _shares(thicknesses, scales, 7, 42)
        - 2 * np.maximum(np.log(180 / usual), 0)
        - 2 * np.maximum(np.log(usual / 1_200), 0)
    )
    if spacing := _spacing_of_names(captions):
        points -= 3 * np.maximum(np.log(150 / (spacing * scales)), 0)
        points -= 3 * np.maximum(np.log(spacing * scales / 900), 0)
    texts = "\n".join(caption.text for caption in captions)
    imperial = len(_FEET.findall(texts)) - len(_METRIC.findall(texts))
    points += np.sign(imperial) * np.isin(list(UNITS), ("in", "ft"))
    stated = next((name for name, unit in UNITS.items() if unit.code == code), None)
    points += 1.5 * np.equal(list(UNITS), stated or "") - 1.5 * np.equal(list(UNITS), "dm")
    points -= 0.5 * np.isin(list(UNITS), ("in", "ft")) * (stated not in ("in", "ft"))
    second, best = np.argsort(points)[-2:]
    name, rival = list(UNITS)[best], list(UNITS)[second]
    doubtful = bool(points[best] - points[second] < _SURE or points[best] < 0.5)
    return UnitChoice(name, _note(name, stated, rival if doubtful else None), doubtful)


def _note(name: str, stated: str | None, rival: str | None) -> str:
    note = f"The unit is taken to be {UNITS[name].words}"
    if stated == name:
        note += ", as the file says."
    else:
        says = f"says {UNITS[stated].words}" if stated else "names none"
        note += f", from the sizes of what is drawn. The file {says}."
    if rival:
        note += f" This is doubtful: it may be {UNITS[rival].words}. Check the size, and give the"
        note += f" unit if it is wrong ({Option.UNIT.set_to(rival)})."
    return note


def _spacing_of_names(captions: Sequence[Caption]) -> float:
    """How far it usually is from the name of one room to that of the next; 0 if there are few."""
    named = (
        c.middle for c in captions[:_LONGEST_SIDES] if len(c.text) < 30 and kind_of_room(c.text)
    )
    places = np.unique(list(named))
    apart = np.sort(np.abs(np.subtract.outer(places, places)))
    # The upper quartile, since a list of the rooms may stand beside the plan.
    return float(np.percentile(apart[:, 1], 75)) if len(places) > 2 else 0


def _shares(lengths: Lengths, scales: Lengths, least: float, most: float) -> Lengths:
    """For each scale, how many lengths it brings into a range, as a share of the best's."""
    scaled = np.outer(scales, lengths)
    counts = ((scaled >= least) & (scaled <= most)).sum(axis=1)
    return counts / max(counts.max(), 0.3 * len(lengths), 2)  # type: ignore[no-any-return]


def _gaps_and_thicknesses(sides: npt.NDArray[np.complex128]) -> tuple[Lengths, Lengths]:
    """The distances from each line straight on to the next, and across to the nearest."""
    gaps, thicknesses = [], []
    for start, end in sides:
        length = abs(end - start)
        seen = (sides - start) / ((end - start) / length)
        seen = seen[np.abs((seen[:, 1] - seen[:, 0]).imag) < 0.02 * np.ptp(seen.real, axis=1)]
        low, high, aside = seen.real.min(axis=1), seen.real.max(axis=1), np.abs(seen[:, 0].imag)
        in_line = aside < 0.003 * length
        ahead = low[in_line & (high > 1.001 * length)] - length
        beside = aside[~in_line & (np.minimum(high, length) - np.maximum(low, 0) > length / 2)]
        if len(ahead) and ahead.min() > 0.003 * length:
            gaps.append(ahead.min())
        if len(beside) and beside.min() < length / 4:
            thicknesses.append(beside.min())
    return np.array(gaps), np.array(thicknesses)
