"""The heat and the vapour that appliances with a load pattern give to their rooms."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dwellsim.compiled import compiled
from dwellsim.messages.air import Switches
from dwellsim.messages.sharing import shared
from dwellsim.space.fixtures import Fixture
from dwellsim.space.layout import NO_ROOM
from dwellsim.space.load_patterns import LOAD_PATTERNS
from dwellsim.space.loads import MILLI, ApplianceLoads, LoadLevels

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

HEAT, VAPOUR = range(2)


@shared
class _Emitters(NamedTuple):
    """The room of each fixture, and the share of its power that warms that room. Read-only."""

    room: Integers
    heat_share: Floats


class _Emissions(NamedTuple):
    """Thousandths of W and of g/h. The first index of each array is HEAT or VAPOUR."""

    of_fixture: Integers
    of_room: Integers
    #: For each room, the sum over the microseconds of this step, unless something changes.
    in_step: Integers


class ApplianceGains:
    """The state of what the appliances give to each room, as a mean over each step of the air."""

    def __init__(self, fixtures: Sequence[Fixture], rooms: int, seed: int, step: int) -> None:
        room = np.array([max(fixture.rooms) for fixture in fixtures], np.int64)
        patterns = (LOAD_PATTERNS.get(fixture.kind or "") for fixture in fixtures)
        self.emitters = _Emitters(room, np.array([p.heat_share if p else 1.0 for p in patterns]))
        self.loads = ApplianceLoads(fixtures, np.flatnonzero(room != NO_ROOM).tolist(), seed)
        self.step = step
        self.state = _Emissions(*(np.zeros((2, n), np.int64) for n in (len(room), rooms, rooms)))
        if len(self.loads):
            _mean_gains(self.emitters, self.state, self.loads.at_start(), room[:0], step)

    def advance(self, switches: Switches, times: Integers, until: int) -> Floats:
        """For HEAT in W and VAPOUR in g/s, the mean of each room in the step up to each time."""
        if not len(self.loads):
            return np.zeros((2, len(times), self.state.of_room.shape[1]))
        if len(switches.time):
            own = self.loads.includes(switches.fixture)
            switches = Switches._make([column[own] for column in switches])
        switched, levels = self.loads.advance(switches, until)
        if len(switched.time):
            both = np.hstack([levels, switched])
            levels = LoadLevels(*both[:, both[0].argsort(kind="stable")].copy())
        return _mean_gains(self.emitters, self.state, levels, times, self.step)


@compiled
def _mean_gains(
    emitters: _Emitters, state: _Emissions, levels: LoadLevels, times: Integers, step: int
) -> Floats:
    of_fixture, of_room, in_step = state
    gains = np.empty((2, len(times), of_room.shape[1]))
    row = 0
    for number in range(len(times) + 1):
        while row < len(levels.time) and (number == len(times) or levels.time[row] < times[number]):
            fixture = levels.fixture[row]
            room, left = emitters.room[fixture], step - levels.time[row] % step
            heat = round(levels.power[row] * emitters.heat_share[fixture])
            for what, amount in ((HEAT, heat), (VAPOUR, levels.vapour[row])):
                change, of_fixture[what, fixture] = amount - of_fixture[what, fixture], amount
                of_room[what, room] += change
                in_step[what, room] += change * left
            row += 1
        for room in range(of_room.shape[1] if number < len(times) else 0):
            for what, unit in ((HEAT, MILLI), (VAPOUR, MILLI * 3600)):
                gains[what, number, room] = in_step[what, room] / (step * unit)
                in_step[what, room] = of_room[what, room] * step
    return gains
