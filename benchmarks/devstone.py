"""The four DEVStone models (Glinsky and Wainer) on our kernel, with no dummy work."""

from itertools import pairwise

from dwellsim.devs import Atomic, Coupled, Simulator


class Stone(Atomic):
    """Answers any input with one output, at once."""

    def __init__(self, name):
        super().__init__(name)
        self.inlet = self.input_port("in")
        self.outlet = self.output_port("out")
        self.advance = None
        self.internals = self.externals = 0

    def time_advance(self):
        return self.advance

    def output(self):
        return [(self.outlet, 0)]

    def internal(self):
        self.internals += 1
        self.advance = None

    def external(self, elapsed, bag):
        self.externals += 1
        self.advance = 0


class Level(Coupled):
    def __init__(self, name, stones):
        super().__init__(name)
        self.inlet, self.inlet2 = self.input_port("in"), self.input_port("in2")
        self.outlet, self.outlet2 = self.output_port("out"), self.output_port("out2")
        self.stones = stones

    def row(self, count):
        row = [self.add(Stone(f"stone{len(self.stones) + i}")) for i in range(count)]
        self.stones += row
        return row


def wire_li(level, inner, count):
    row = level.row(count)
    for stone in row:
        level.connect(level.inlet, stone.inlet)
    return row


def wire_hi(level, inner, count):
    for left, right in pairwise(wire_li(level, inner, count)):
        level.connect(left.outlet, right.inlet)


def wire_ho(level, inner, count):
    level.connect(level.inlet, inner.inlet2)
    row = level.row(count)
    for stone in row:
        level.connect(level.inlet2, stone.inlet)
        level.connect(stone.outlet, level.outlet2)
    for left, right in pairwise(row):
        level.connect(left.outlet, right.inlet)


def wire_homod(level, inner, count):
    first = level.row(count)
    triangle = [level.row(length) for length in range(count, 0, -1)]
    for stone in first:
        level.connect(level.inlet2, stone.inlet)
        level.connect(stone.outlet, inner.inlet2)
        for below in triangle[0]:
            level.connect(below.outlet, stone.inlet)
    for row in triangle:
        level.connect(level.inlet2, row[0].inlet)
    for upper, lower in pairwise(triangle):
        for above, below in zip(upper[1:], lower, strict=True):
            level.connect(below.outlet, above.inlet)


WIRING = {"LI": wire_li, "HI": wire_hi, "HO": wire_ho, "HOmod": wire_homod}


def devstone(kind, width, depth):
    """A simulator with one input event waiting, and its atomic models."""
    stones = []
    level = Level("level1", stones)
    (core,) = level.row(1)
    level.connect(level.inlet, core.inlet)
    level.connect(core.outlet, level.outlet)
    for number in range(2, depth + 1):
        inner, level = level, Level(f"level{number}", stones)
        level.add(inner)
        level.connect(level.inlet, inner.inlet)
        level.connect(inner.outlet, level.outlet)
        WIRING[kind](level, inner, width - 1)
    simulator = Simulator(level)
    simulator.inject(level.inlet, 0)
    simulator.inject(level.inlet2, 0)
    return simulator, stones
