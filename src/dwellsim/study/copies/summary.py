"""What a run of many homes reached, in words."""

from collections.abc import Iterator

from dwellsim.core.errors import counted
from dwellsim.core.specs.durations import rough_duration
from dwellsim.study.copies.meter import LoadFigures
from dwellsim.study.copies.records import CopiesManifest
from dwellsim.study.corpus.folder import HomeSet
from dwellsim.study.findings import Findings

#: A run that reaches less than this share of its speed, and ends this late, has not kept it.
_KEPT_SHARE, _LATE_S = 0.98, 1.0


def summarise(copies: HomeSet[CopiesManifest]) -> Findings:
    manifest = copies.manifest
    notes = [*_reached(copies, manifest.figures)] if manifest.figures else []
    if ignored := _total(copies, "ignored"):
        notes.append(
            f"The homes ignored {counted(ignored, 'message')}, wholly or in part. "
            "The table `homes` says which did."
        )
    failures = copies.problems("The table `homes` has each error.")
    return Findings(
        kind="copies", name=copies.name, notes=notes + manifest.notes, failures=failures
    )


def _total(copies: HomeSet[CopiesManifest], column: str) -> int:
    return sum(filter(None, copies.homes[column].to_pylist()))


def _reached(copies: HomeSet[CopiesManifest], figures: LoadFigures) -> Iterator[str]:
    manifest = copies.manifest
    yield (
        f"{counted(copies.done, 'home')} started in {figures.start_s:,.1f} s, and ran for "
        f"{rough_duration(figures.simulated_s)} in {figures.wall_s:,.1f} s: "
        f"{figures.speed:,.1f} times real time."
    )
    yield (
        f"They made {counted(_total(copies, 'readings'), 'reading')}, sent "
        f"{counted(figures.sent, 'message')} to {manifest.broker}, "
        f"and received {figures.received:,}."
    )
    yield describe_rate(figures)
    if figures.late_max_s is not None:
        yield (
            f"Half of the messages were at most {_shown(figures.late_median_s)} late, 99 % at most "
            f"{_shown(figures.late_p99_s)}, and the latest {_shown(figures.late_max_s)}."
        )
    busy = figures.cpu_s / figures.wall_s
    memory = f", and {figures.peak_mb:,.0f} MB of memory at most" if figures.peak_mb else ""
    yield f"The process used {100 * busy:.0f} % of a core{memory}."
    if speed := manifest.speed:
        behind_s = figures.wall_s - figures.simulated_s / speed
        if figures.speed < _KEPT_SHARE * speed and behind_s > _LATE_S:
            cause = (
                "This process was busy, so run fewer homes or lower the speed."
                if busy > 0.85
                else "It was waiting: for the broker, a subscriber, a limit on the rate, or a core."
            )
            late = f"ended {behind_s:,.1f} s late"
            yield f"It did not keep the speed of {speed:,g}, and {late}. {cause}"


def describe_rate(figures: LoadFigures) -> str:
    """A part of a second can have a higher rate than any whole one, which is then left out."""
    rate = f"The rate was {figures.messages_per_s:,.0f} messages a second"
    if figures.wall_s < 1:
        return f"{rate}, for less than a second."
    if round(figures.messages_per_s) > figures.busiest_second:
        return f"{rate}."
    return f"{rate}, and {figures.busiest_second:,} in the busiest second."


def _shown(seconds: float | None) -> str:
    seconds = seconds or 0
    return f"{seconds:,.1f} s" if seconds >= 1 else f"{max(1, round(1000 * seconds))} ms"
