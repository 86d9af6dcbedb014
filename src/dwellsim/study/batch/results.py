"""The outcomes and metrics of a batch's runs, without their tables."""

from functools import cached_property

from dwellsim.study.batch.records import Manifest, RunOutcome


class BatchResults:
    """The runs that a batch was to make, and the outcome of each that has ended."""

    def __init__(self, manifest: Manifest, outcomes: dict[int, RunOutcome]) -> None:
        self.manifest, self.name = manifest, manifest.name
        #: By the number of each run that has ended.
        self.outcomes = outcomes

    @property
    def done(self) -> int:
        return sum(outcome.complete for outcome in self.outcomes.values())

    @property
    def complete(self) -> bool:
        return self.done == self.manifest.size

    @property
    def failures(self) -> list[str]:
        """A line for each run that went wrong, with its seed and values."""
        return [
            f"{self.manifest.job(number)}: {outcome.error}"
            for number, outcome in self.outcomes.items()
            if outcome.error
        ]

    @cached_property
    def metrics(self) -> dict[str, list[float | None]]:
        """Each metric's value in every run, in their order."""
        found = {n: outcome.metrics for n, outcome in self.outcomes.items() if outcome.complete}
        names = dict.fromkeys([*self.manifest.metrics, *(k for v in found.values() for k in v)])
        columns = {}
        for name in names:
            # The standard figures leave out a count of nothing. All others end in their unit.
            absent = None if self.manifest.metrics or name.endswith(")") else 0.0
            columns[name] = [
                found[n].get(name, absent) if n in found else None
                for n in range(self.manifest.size)
            ]
        return columns

    def caveat(self) -> str | None:
        """What a user of an incomplete batch should be told."""
        if self.complete:
            return None
        return (
            f"This batch is incomplete: {self.done:,} of its {self.manifest.size:,} runs are done."
        )
