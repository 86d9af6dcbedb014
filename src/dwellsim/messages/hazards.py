"""What a danger, such as a fire, does to the building and its devices."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Hazard(NamedTuple):
    """A message that, from now on, `source` slows people on these tiles to `pace`: 0 blocks them, 1
    clears them.
    """

    source: str
    tiles: NDArray[np.int64]
    pace: float


class Damage(NamedTuple):
    """The sensor or radio of this name stops for good."""

    device: str
