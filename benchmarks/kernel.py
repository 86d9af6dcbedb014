"""The kernel beside xdevs and SimPy. Each pair does the same work, and the counts are compared."""

import gc
import time

import simpy
from xdevs.examples.devstone.devstone import DEVStone
from xdevs.sim import Coordinator

from benchmarks.devstone import devstone
from benchmarks.table import Row, at_least
from dwellsim.devs import MILLISECOND, SECOND, Atomic, Coupled, Simulator

PERIODS = [SECOND + 997 * number for number in range(1_000)]
DELAYS = [100 * MILLISECOND + 101 * number for number in range(1_000)]


class Timer(Atomic):
    def __init__(self, name, period):
        super().__init__(name)
        self.period = period
        self.count = 0

    def time_advance(self):
        return self.period

    def internal(self):
        self.count += 1


class Relay(Atomic):
    """Holds one token at the start, and passes each on after a delay, one at a time."""

    def __init__(self, name, delay):
        super().__init__(name)
        self.inlet, self.outlet = self.input_port("in"), self.output_port("out")
        self.delay = self.left = delay
        self.tokens = [name]
        self.count = 0

    def time_advance(self):
        return self.left if self.tokens else None

    def output(self):
        return [(self.outlet, self.tokens[0])]

    def internal(self):
        del self.tokens[0]
        self.left = self.delay
        self.count += 1

    def external(self, elapsed, bag):
        if self.tokens:
            self.left -= elapsed
        self.tokens += bag[self.inlet]


def ready(top, models, until):
    simulator = Simulator(top)
    simulator.run(until=0)
    return lambda: simulator.run(until), lambda: sum(model.count for model in models)


def our_timers(idle=0):
    top = Coupled("top")
    timers = [top.add(Timer(f"timer{i}", period)) for i, period in enumerate(PERIODS)]
    for number in range(idle):
        top.add(Atomic(f"idle{number}"))
    return ready(top, timers, 400 * SECOND)


def simpy_timers():
    environment, counts = simpy.Environment(), [0] * len(PERIODS)

    def timer(number, period):
        while True:
            yield environment.timeout(period)
            counts[number] += 1

    for number, period in enumerate(PERIODS):
        environment.process(timer(number, period))
    return lambda: environment.run(400 * SECOND), lambda: sum(counts)


def our_tokens():
    top = Coupled("top")
    ring = [top.add(Relay(f"relay{i}", delay)) for i, delay in enumerate(DELAYS)]
    for number, relay in enumerate(ring):
        top.connect(relay.outlet, ring[(number + 7) % len(ring)].inlet)
    return ready(top, ring, 30 * SECOND)


def simpy_tokens():
    environment, counts = simpy.Environment(), [0] * len(DELAYS)
    stores = [simpy.Store(environment) for _ in DELAYS]

    def relay(number, delay, inbox, outbox):
        while True:
            token = yield inbox.get()
            yield environment.timeout(delay)
            outbox.put(token)
            counts[number] += 1

    for number, delay in enumerate(DELAYS):
        stores[number].put(number)
        outbox = stores[(number + 7) % len(stores)]
        environment.process(relay(number, delay, stores[number], outbox))
    return lambda: environment.run(30 * SECOND), lambda: sum(counts)


def our_hi():
    simulator, stones = devstone("HI", 100, 60)
    return simulator.run, lambda: sum(stone.internals for stone in stones)


def xdevs_hi():
    model = DEVStone("top", "HI", 100, 60, 0, 0, test=True)
    coordinator = Coordinator(model)
    coordinator.initialize()
    return coordinator.simulate, lambda: model.devstone.n_internals


def race(*contenders, tries=5):
    """Thousands of events a CPU second for each, at its best; they take turns."""
    rates, counts = [0.0] * len(contenders), set()
    for _ in range(tries):
        for number, prepare in enumerate(contenders):
            run, count = prepare()
            gc.collect()
            start = time.process_time()
            run()
            rates[number] = max(rates[number], count() / (time.process_time() - start) / 1e3)
            counts.add(count())
    if len(counts) != 1:
        raise RuntimeError(f"The contenders did different work: {sorted(counts)} events.")
    return rates


def rows():
    for name, ours, peer, theirs, least in [
        ("DEVStone HI 100 x 60", our_hi, "xdevs", xdevs_hi, 4),
        ("1,000 timers", our_timers, "SimPy", simpy_timers, 1),
        ("1,000 relays passing tokens", our_tokens, "SimPy", simpy_tokens, 2),
        ("Timers among 100,000 idle models", lambda: our_timers(100_000), "Alone", our_timers, 0.9),
    ]:
        our_rate, their_rate = race(ours, theirs)
        score = at_least(least, our_rate / their_rate, "times as fast")
        yield Row(name, f"{our_rate:,.0f} k events/s", score, f"{peer}: {their_rate:,.0f}")
