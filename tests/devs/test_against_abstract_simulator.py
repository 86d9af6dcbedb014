"""The kernel against Chow and Zeigler's abstract simulator, written here as plainly as can be."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim.devs import Atomic, Coupled, Simulator

END = 40


class Chaos(Atomic):
    """Behaviour that depends on all it has seen, in order, so that any difference spreads."""

    def __init__(self, name, state):
        super().__init__(name)
        self.ins = [self.input_port("a"), self.input_port("b")]
        self.outs = [self.output_port("x"), self.output_port("y")]
        self.state, self.log = state, []

    def stir(self, *facts):
        self.log.append(facts)
        self.state = random.Random(repr((self.state, facts))).getrandbits(30)

    def read(self, bag):
        return [bag.get(port) for port in self.ins]

    def time_advance(self):
        advance = [None, 0, 1, 1, 2, 3, 5, 8][self.state % 8]
        return 1 if advance == 0 and len(self.log) > 30 else advance

    def output(self):
        return [(self.outs[self.state >> i & 1], self.state + i) for i in range(self.state % 3)]

    def internal(self):
        self.stir("internal")

    def external(self, elapsed, bag):
        self.stir("external", elapsed, self.read(bag))

    def confluent(self, bag):
        self.stir("confluent", self.read(bag))


def build(chance, depth):
    """A random tree, with its parts and couplings noted where the kernel does not look."""
    if depth == 0 or (depth < 3 and chance.random() < 0.6):
        return Chaos("atom", chance.getrandbits(30))
    node = Coupled("node")
    node.ins = [node.input_port("a"), node.input_port("b")]
    node.outs = [node.output_port("x"), node.output_port("y")]
    node.parts = [node.add(build(chance, depth - 1)) for _ in range(chance.randint(1, 4))]
    sources = node.ins + [port for part in node.parts for port in part.outs]
    targets = node.outs + [port for part in node.parts for port in part.ins]
    node.couplings = [
        (source, target)
        for source in sources
        for target in targets
        if chance.random() < 0.25 and not (source in node.ins and target in node.outs)
    ]
    for source, target in node.couplings:
        node.connect(source, target)
    return node


def nodes(model):
    return [model] + [node for part in getattr(model, "parts", []) for node in nodes(part)]


def atoms(model):
    return [node for node in nodes(model) if isinstance(node, Chaos)]


def simulate_naively(top, inputs):
    """Visit every model at every step, and carry each value one coupling at a time."""
    couplings = [pair for node in nodes(top) for pair in getattr(node, "couplings", [])]
    last = dict.fromkeys(atoms(top), 0)

    def carry(port, value, bags):
        if port.model in bags and port in port.model.ins:
            bags[port.model].setdefault(port, []).append(value)
        for source, target in couplings:
            if source is port:
                carry(target, value, bags)

    while True:
        due = {m: last[m] + m.time_advance() for m in last if m.time_advance() is not None}
        now = min([END, *due.values(), *(time for time, _, _ in inputs)])
        if now == END:
            return
        bags = {model: {} for model in last}
        for time, number, value in inputs:
            if time == now:
                carry(top.ins[number], value, bags)
        inputs = [entry for entry in inputs if entry[0] > now]
        for model in last:
            if due.get(model) == now:
                for port, value in model.output():
                    carry(port, value, bags)
        for model, bag in bags.items():
            if due.get(model) == now:
                model.confluent(bag) if bag else model.internal()
            elif bag:
                model.external(now - last[model], bag)
            else:
                continue
            last[model] = now


@settings(max_examples=200)
@given(
    seed=st.integers(0, 2**32),
    inputs=st.lists(st.tuples(st.integers(0, END), st.integers(0, 1), st.integers()), max_size=6),
    breaks=st.lists(st.tuples(st.integers(0, END - 1), st.sampled_from(["run", "copy", "step"]))),
)
def test_the_kernel_agrees_however_the_run_is_broken_up(seed, inputs, breaks):
    expected, top = build(random.Random(seed), 3), build(random.Random(seed), 3)
    simulate_naively(expected, inputs)

    simulator = Simulator(top)
    for time, number, value in inputs:
        simulator.inject(top.ins[number], value, at=time)
    for time, how in sorted(breaks):
        simulator.run(until=max(time, simulator.now))
        if how == "copy":
            original, simulator = simulator, simulator.copy()
            original.run(until=END)
        elif how == "step" and simulator.next_time is not None and simulator.next_time < END:
            simulator.step()
    simulator.run(until=END)
    assert [atom.log for atom in atoms(simulator.top)] == [atom.log for atom in atoms(expected)]
