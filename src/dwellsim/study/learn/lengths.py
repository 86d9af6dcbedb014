"""Fits lengths of time with log-normal distributions, or with a mixture of a few."""

import math
from dataclasses import dataclass

import numpy as np

from dwellsim.study.arrays import Floats

_MOST_STRETCHED, _WIDEST_SPREAD = 8.0, 2.1
#: Lengths are split in two while the deviation of their logarithms is more than this, plus some
#: more for few lengths.
_ONE_SORT, _IF_FEW, _MOST_SORTS = 0.2, 2.5, 6


@dataclass
class FittedLength:
    """A log-normal number of seconds."""

    mean: float
    #: The deviation of its logarithm.
    spread: float
    stretched: float = 1.0

    @classmethod
    def of(cls, seconds: Floats, widest: float) -> "FittedLength":
        """Fit the mean and the geometric mean. With few values, the spread tends towards 1."""
        seconds = np.maximum(seconds, 0.5)
        variance = 2 * (math.log(seconds.mean()) - np.log(seconds).mean())
        variance = (variance * len(seconds) + 1) / (len(seconds) + 1)
        return cls(float(seconds.mean()), min(math.sqrt(variance), widest))

    def stretch(self, factor: float) -> None:
        """Multiply the mean, but keep it within a fixed factor of what the log showed."""
        stretched = min(max(self.stretched * factor, 1 / _MOST_STRETCHED), _MOST_STRETCHED)
        self.mean, self.stretched = self.mean * stretched / self.stretched, stretched

    def stretch_tail(self, factor: float) -> None:
        """Stretch long draws more than short ones, so that bursts of movement remain."""
        before = self.mean
        self.stretch(factor)
        variance = self.spread**2 + math.log(self.mean / before)
        self.spread = math.sqrt(min(max(variance, 0.25), _WIDEST_SPREAD**2))

    @property
    def deviation(self) -> float:
        return self.mean * math.sqrt(math.expm1(self.spread**2))


def mixture(seconds: Floats) -> list[tuple[int, FittedLength]]:
    """The lengths as a few sorts from short to long, each with its number."""
    sorts = [np.maximum(seconds, 0.5)]
    while len(sorts) < _MOST_SORTS:
        spreads, roots = np.array([(np.log(each).std(), len(each) ** 0.5) for each in sorts]).T
        errors = spreads * roots * (spreads > _ONE_SORT + _IF_FEW / roots)
        if not errors.any():
            break
        widest = sorts.pop(int(np.argmax(errors)))
        short = np.log(widest) <= np.log(widest).mean() + np.log(widest).std() / 4
        short = short if not short.all() else widest < widest.max()
        sorts += [widest[short], widest[~short]]
    return [(len(each), FittedLength.of(each, 1.2)) for each in sorted(sorts, key=np.mean)]
