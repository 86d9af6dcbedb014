import tracemalloc

import numpy as np
import pytest

from benchmarks.devstone import devstone
from dwellsim.devs import (
    SECOND,
    Atomic,
    Coupled,
    KernelError,
    Population,
    Simulator,
    StallError,
    WiringError,
)
from tests.devs.parts import Echo, Recorder, Sender


def pair(sender, recorder):
    top = Coupled("top")
    top.connect(top.add(sender).out, top.add(recorder).inlet)
    return top


@pytest.mark.parametrize("kind", ["LI", "HI", "HO", "HOmod"])
@pytest.mark.parametrize(("width", "depth"), [(1, 1), (2, 2), (3, 5), (7, 4), (12, 9)])
def test_devstone_gives_the_counts_of_its_formulas(kind, width, depth):
    w, d = width - 1, depth - 1
    triangle = w * (w + 1) // 2
    models, transitions = {
        "LI": (w * d + 1, w * d + 1),
        "HI": (w * d + 1, d * triangle + 1),
        "HO": (w * d + 1, d * triangle + 1),
        "HOmod": (
            d * (w + triangle) + 1,
            1 + 3 * d * triangle + w * w * (w + 3) * d * (d - 1) // 4,
        ),
    }[kind]
    simulator, stones = devstone(kind, width, depth)
    simulator.run()
    assert len(stones) == models
    assert sum(stone.internals for stone in stones) == transitions
    assert sum(stone.externals for stone in stones) == transitions


def test_nesting_deeper_than_the_python_stack_runs_and_copies():
    simulator, stones = devstone("LI", 2, 3000)
    simulator.copy().run()
    assert sum(stone.internals for stone in stones) == 0
    simulator.run()
    assert sum(stone.internals for stone in stones) == 3000


def test_an_event_at_until_waits_for_the_next_run():
    recorder = Recorder("r")
    simulator = Simulator(pair(Sender("s", (5, "x")), recorder))
    simulator.run(until=5)
    assert (recorder.log, simulator.now, recorder.now, simulator.next_time) == ([], 5, 5, 5)
    simulator.run(until=6)
    assert recorder.log == [(5, 5, ["x"])]


def test_input_as_the_time_advance_ends_is_internal_then_external():
    recorder = Recorder("r", first=5)
    Simulator(pair(Sender("s", (5, "x")), recorder)).run()
    assert recorder.log == [(5, "internal"), (5, 0, ["x"])]


def test_a_bag_holds_outside_input_first_then_senders_in_the_order_added():
    top, inner = Coupled("top"), Coupled("inner")
    first = top.add(Sender("z", (5, "first")))
    top.add(inner)
    third = top.add(Sender("a", (5, "third")))
    second, way_out = inner.add(Sender("m", (5, "second"))), inner.output_port("out")
    recorder = top.add(Recorder("r"))
    inner.connect(second.out, way_out)
    for port in (third.out, way_out, first.out, first.out):
        top.connect(port, recorder.inlet)
    simulator = Simulator(top)
    simulator.inject(recorder.inlet, "outside", at=5)
    simulator.run()
    assert recorder.log == [(5, 5, ["outside", "first", "second", "third"])]


def test_a_step_is_one_round_of_outputs_and_transitions():
    top = Coupled("top")
    sender, echo, recorder = Sender("s", (3, 1)), Echo("e"), Recorder("r")
    top.connect(top.add(sender).out, top.add(echo).inlet)
    top.connect(echo.out, top.add(recorder).inlet)
    simulator = Simulator(top)
    assert simulator.step()
    assert (simulator.now, echo.value, recorder.log) == (3, 2, [])
    assert simulator.step()
    assert recorder.log == [(3, 3, [2])]
    assert not simulator.step()


def test_models_and_couplings_added_between_steps_start_then():
    top = Coupled("top")
    sender = top.add(Sender("s", (1, "early"), (9, "late")))
    simulator = Simulator(top)
    simulator.run(until=4)
    recorder = top.add(Recorder("r", first=2))
    top.connect(sender.out, recorder.inlet)
    simulator.run()
    assert recorder.log == [(6, "internal"), (9, 3, ["late"])]


def test_a_coupling_added_deep_inside_reaches_a_route_in_use():
    top, inner = Coupled("top"), Coupled("inner")
    sender, way_in = top.add(Sender("s", (1, "a"), (3, "b"))), inner.input_port("in")
    recorder = top.add(inner).add(Recorder("r"))
    top.connect(sender.out, way_in)
    simulator = Simulator(top)
    simulator.run(until=2)
    inner.connect(way_in, recorder.inlet)
    simulator.run()
    assert recorder.log == [(3, 3, ["b"])]


def test_an_idle_model_is_asked_once_and_never_again():
    class Idle(Atomic):
        asked = 0

        def time_advance(self):
            self.asked += 1

    top = pair(Sender("s", *[(time, 0) for time in range(100)]), Recorder("r"))
    idle = top.add(Idle("idle"))
    Simulator(top).run()
    assert idle.asked == 1


def test_a_timeout_put_off_again_and_again_takes_no_memory():
    class Watchdog(Recorder):
        def external(self, elapsed, bag):
            self.advance = SECOND

    ticker, watchdog = Echo("ticker", 1, 0), Watchdog("watchdog")
    top = pair(ticker, watchdog)
    top.connect(ticker.out, ticker.inlet)
    simulator = Simulator(top)
    tracemalloc.start()
    simulator.run(until=20_000)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 50_000


def test_a_pause_completes_the_instant():
    top = Coupled("top")
    sender, echo, recorder = Sender("s", (3, 1), (4, 7)), Echo("e"), Recorder("r")
    top.connect(top.add(sender).out, top.add(echo).inlet)
    top.connect(echo.out, top.add(recorder).inlet)
    simulator = Simulator(top)
    simulator.listen(sender.out, lambda time, value: simulator.pause())
    simulator.run(until=100)
    assert (simulator.now, recorder.log) == (4, [(3, 3, [2])])


def test_a_population_catches_up_when_a_run_returns():
    class Counter(Population):
        done = 0

        def catch_up(self):
            self.hand_over(list(range(self.done, self.now)))
            self.done = self.now

    rows = []
    simulator = Simulator(Counter("c"), writer=rows.append)
    simulator.run(until=2)
    simulator.run(until=5)
    assert rows == [[0, 1], [2, 3, 4]]


def test_the_trace_names_each_output_and_transition():
    events = []
    Simulator(pair(Sender("s", (1_500_000, "x")), Recorder("r")), trace=events.append).run()
    assert [str(event) for event in events] == [
        "1.500000 top.s output out='x'",
        "1.500000 top.s internal",
        "1.500000 top.r external in='x'",
    ]


def test_a_loop_without_time_names_its_models_and_no_others():
    top = Coupled("top")
    ping, pong = top.add(Echo("ping", value=0)), top.add(Echo("pong"))
    top.add(Sender("bystander", (0, 1)))
    top.connect(ping.out, pong.inlet)
    top.connect(pong.out, ping.inlet)
    with pytest.raises(StallError, match=r"runs through top\.ping, top\.pong\. "):
        Simulator(top).run(until=SECOND)


def test_a_long_but_finite_instant_is_no_loop():
    class Countdown(Atomic):
        left = 200_000

        def time_advance(self):
            return 0 if self.left else None

        def internal(self):
            self.left -= 1

    model = Countdown("c")
    Simulator(model).run()
    assert model.left == 0


@pytest.mark.parametrize("advance", [0.5, 2.0, -1, "1s", True])
def test_a_bad_time_advance_names_the_model(advance):
    with pytest.raises(KernelError, match=r"r\.time_advance\(\) is .* int count of microseconds"):
        Simulator(Recorder("r", first=advance)).run()


def test_a_numpy_integer_is_a_time():
    recorder = Recorder("r", first=np.int64(2**62))
    Simulator(recorder).run()
    assert recorder.log == [(2**62, "internal")]
    assert type(recorder.now) is int


def test_time_does_not_run_backwards():
    simulator = Simulator(Recorder("r"))
    simulator.run(until=5)
    with pytest.raises(KernelError, match="5 already"):
        simulator.run(until=4)


def test_a_simulation_whose_step_failed_refuses_to_go_on():
    simulator = Simulator(pair(Sender("s", (1, "text")), Echo("e")))
    with pytest.raises(TypeError):
        simulator.run()
    with pytest.raises(KernelError, match="a step has failed"):
        simulator.run()


def test_a_simulation_that_failed_to_start_refuses_to_go_on():
    recorder = Recorder("r", first=1.5)
    simulator = Simulator(recorder)
    with pytest.raises(KernelError, match="time_advance"):
        simulator.run()
    recorder.advance = 1
    with pytest.raises(KernelError, match="has failed"):
        simulator.run()


def test_a_wiring_error_names_every_fault():
    top = Coupled("top")
    echo, stranger = top.add(Echo("e")), Echo("stranger")
    with pytest.raises(WiringError, match=r"top\.e\.in is an input.*stranger is not one of its"):
        top.connect(echo.inlet, stranger.inlet)
    with pytest.raises(WiringError, match="must pass through"):
        top.connect(top.input_port("in"), top.output_port("out"))
    with pytest.raises(WiringError, match=r"top\.e is in use"):
        Coupled("other").add(echo)
    with pytest.raises(WiringError, match="part of itself"):
        top.add(Coupled("inner")).add(top)


def test_a_model_cannot_send_on_another_models_port():
    top = Coupled("top")
    thief, victim = top.add(Sender("thief", (1, 0))), top.add(Sender("victim"))
    thief.out = victim.out
    with pytest.raises(WiringError, match=r"top\.thief sent on top\.victim\.out"):
        Simulator(top).run()
