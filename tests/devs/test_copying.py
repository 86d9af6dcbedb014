from itertools import pairwise

import pytest

from dwellsim.devs import Atomic, CopyError, Coupled, PacedClock, Simulator, Stream
from tests.devs.parts import Echo, Sender


class Dice(Atomic):
    def __init__(self, name, seed):
        super().__init__(name)
        self.streams = {"throws": Stream(seed, name, "throws")}
        self.throws = []

    def time_advance(self):
        return 1

    def internal(self):
        self.throws.append(self.streams["throws"].bits())


def test_a_copy_with_a_new_seed_keeps_its_past_and_draws_another_future():
    simulator = Simulator(Dice("dice", seed=1))
    simulator.run(until=4)
    same, other = simulator.copy(), simulator.copy(seed=2)
    fresh = Simulator(Dice("dice", seed=2))
    for each in (simulator, same, other, fresh):
        each.run(until=8)
    assert same.top.throws == simulator.top.throws
    assert other.top.throws == simulator.top.throws[:3] + fresh.top.throws[3:]
    assert other.top.throws != simulator.top.throws


def test_hooks_and_listeners_stay_with_the_original():
    heard, sender = [], Sender("s", (10**12, "x"))
    simulator = Simulator(sender, clock=PacedClock(), trace=heard.append, writer=heard.append)
    simulator.listen(sender.out, lambda time, value: heard.append(value))
    copy = simulator.copy()
    copy.run()
    assert (copy.now, heard, sender.plan) == (10**12, [], [(10**12, "x")])


def test_a_long_chain_of_models_is_copied():
    top = Coupled("top")
    chain = [top.add(Echo(f"e{i}", delay=1, value=None if i else 0)) for i in range(5000)]
    for left, right in pairwise(chain):
        top.connect(left.out, right.inlet)
    copy = Simulator(top).copy()
    copy.run(until=5000)
    assert (copy.find("top.e4999").value, chain[-1].value) == (4999, None)


def test_a_model_that_lives_outside_refuses_by_name():
    top = Coupled("top")
    top.add(Atomic("ns3")).copyable = False
    with pytest.raises(CopyError, match=r"top\.ns3 cannot be copied"):
        Simulator(top).copy()


def test_a_generator_in_the_state_is_named():
    model = Atomic("m")
    model.script = (step for step in range(3))
    with pytest.raises(CopyError, match='attribute "script"'):
        Simulator(model).copy()


@pytest.mark.parametrize(
    "make", [lambda model: lambda: model.name, lambda model: model.plan.append]
)
def test_a_function_that_would_reach_the_original_is_refused(make):
    model = Sender("s")
    model.note = make(model)
    with pytest.raises(CopyError, match='attribute "note"'):
        Simulator(model).copy()


class Log(Atomic):
    def __init__(self, name):
        super().__init__(name)
        self.values, self.stored, self.bags = self.input_port("values", self.add), [], []

    def add(self, time, value):
        self.stored.append((time, value))

    def external(self, elapsed, bag):
        self.bags.append(bag)


def test_stored_input_needs_no_transition_and_goes_to_the_copys_own_model():
    top = Coupled("top")
    sender, log = top.add(Sender("s", (1, "a"), (5, "b"))), top.add(Log("log"))
    top.connect(sender.out, log.values)
    simulator = Simulator(top)
    simulator.inject(log.values, "outside", at=1)
    simulator.run(until=3)
    copy = simulator.copy()
    copy.run()
    assert log.stored == [(1, "outside"), (1, "a")]
    assert copy.find("top.log").stored == [(1, "outside"), (1, "a"), (5, "b")]
    assert log.bags == copy.find("top.log").bags == []
