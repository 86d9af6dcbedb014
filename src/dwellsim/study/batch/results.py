"""The outcomes and metrics of a batch's runs."""

from functools import cached_property

from dwellsim.study.batch.records import Manifest
from dwellsim.study.batch.run_set import RunSet


class BatchResults(RunSet[Manifest]):
    """The part of a `Batch` that its report is made from."""

    @cached_property
    def metrics(self) -> dict[str, list[float | None]]:
        """Each metric's value in every run, in their order."""
        found = {number: self.outcomes[number].metrics for number in self.finished}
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
