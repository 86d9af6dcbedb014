"""A nested model with ties, draws, outside input and a paced clock. Prints its trace."""

from dwellsim.devs import MILLISECOND, Atomic, Coupled, PacedClock, Simulator, Stream
from dwellsim.messages import Command


class Node(Atomic):
    def __init__(self, name):
        super().__init__(name)
        self.left, self.right = self.input_port("left"), self.input_port("right")
        self.out = self.output_port("out")
        self.stream = Stream(42, name, "delay")
        self.total, self.delay = 0, self.stream.below(4)

    def time_advance(self):
        return self.delay * MILLISECOND

    def output(self):
        return [(self.out, self.total)]

    def internal(self):
        self.delay = 1 + self.stream.below(3)
        self.total = (self.total + int(1000 * self.stream.normal(5, 1))) % 9973

    def external(self, elapsed, bag):
        for value in bag.get(self.left, []) + bag.get(self.right, []):
            number = len(value.command) if isinstance(value, Command) else value
            self.total = (self.total * 31 + number + elapsed) % 9973
        self.delay = self.stream.below(4)


def ring(name):
    cell = Coupled(name)
    cell.way_in, cell.way_out = cell.input_port("in"), cell.output_port("out")
    nodes = [cell.add(Node(f"{name}{number}")) for number in range(3)]
    for number, node in enumerate(nodes):
        cell.connect(node.out, nodes[(number + 1) % 3].left)
        cell.connect(cell.way_in, node.right)
    cell.connect(nodes[0].out, cell.way_out)
    cell.connect(nodes[1].out, cell.way_out)
    return cell


top = Coupled("top")
north, south = top.add(ring("nørd")), top.add(ring("syd"))
top.connect(north.way_out, south.way_in)
simulator = Simulator(top, clock=PacedClock(10), trace=print)
simulator.inject(north.way_in, Command("tv", "ON", "ada"), at=7 * MILLISECOND)
simulator.run(until=100 * MILLISECOND)
top.connect(top.add(Node("late")).out, north.way_in)
simulator.run(until=300 * MILLISECOND)
