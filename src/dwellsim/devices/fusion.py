"""Four ways to make one value of several intervals, of which some may be wrong.

Each gives (value, low, high), or None if too few intervals share a point.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Intervals = Sequence[tuple[float, float]]
    Fused = tuple[float, float, float]


def brooks_iyengar(intervals: "Intervals", faulty: int) -> "Fused | None":
    """The middles of the regions that all but `faulty` cover, weighted by their cover."""
    regions = _regions(intervals, faulty)
    if not regions:
        return None
    low, high = regions[0][0], regions[-1][1]
    # Measured from `low`, so that equal intervals give back their own middle in any precision.
    moment = sum([(start - low + (end - low)) / 2 * cover for start, end, cover in regions])
    return min(low + moment / sum([cover for _, _, cover in regions]), high), low, high


def marzullo(intervals: "Intervals", faulty: int) -> "Fused | None":
    """The middle of the same bound."""
    fused = brooks_iyengar(intervals, faulty)
    return fused and ((fused[1] + fused[2]) / 2, fused[1], fused[2])


def median(intervals: "Intervals", faulty: int) -> "Fused | None":
    if not intervals:
        return None
    middles = sorted([(low + high) / 2 for low, high in intervals])
    return _in_hull((middles[(len(middles) - 1) // 2] + middles[len(middles) // 2]) / 2, intervals)


def mean(intervals: "Intervals", faulty: int) -> "Fused | None":
    if not intervals:
        return None
    return _in_hull(sum([(low + high) / 2 for low, high in intervals]) / len(intervals), intervals)


METHODS = {"brooks_iyengar": brooks_iyengar, "marzullo": marzullo, "median": median, "mean": mean}


def fuse(method: str, intervals: "Intervals", faulty: int) -> "Fused | None":
    """Fuse the intervals that have arrived, never trusting as few as may be faulty."""
    if len(intervals) <= faulty:
        return None
    return METHODS[method](intervals, min(faulty, len(intervals) - faulty - 1))


def _in_hull(value: float, intervals: "Intervals") -> "Fused":
    return value, min([low for low, _ in intervals]), max([high for _, high in intervals])


def _regions(intervals: "Intervals", faulty: int) -> "list[tuple[float, float, int]]":
    """Intervals are closed: a start comes before an end, and a region may have no width."""
    edges = sorted([(low, -1) for low, _ in intervals] + [(high, 1) for _, high in intervals])
    regions, cover, enough = [], 0, max(1, len(intervals) - faulty)
    for index in range(len(edges) - 1):
        cover -= edges[index][1]
        if cover >= enough:
            regions.append((edges[index][0], edges[index + 1][0], cover))
    return regions
