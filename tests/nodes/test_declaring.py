import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dwellsim
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.specs.moments import localise, parse_moment
from dwellsim.world.mqtt_topics import level
from dwellsim.world.recordings import Recording
from tests.homes import HOME, flat, problems, rows, write

ADC = "a: {type: adc, value: 1}"
WRAPPED = f"{ADC}, w: {{type: wrapper, input: a, quantity: q, tolerance: 1}}"
BASE = WRAPPED + ", b: {type: base, input: w"


def home(models, more=""):
    return flat(text=f"{HOME}nodes:\n  n: {{zone: z, models: {{{models}}}}}\n{more}")


@pytest.mark.parametrize(
    ("models", "more", "message"),
    [
        ("a: {type: adk}", "", 'no model type named "adk". Did you mean "adc"?'),
        ("a: {type: adc}", "", "give it an input, or a value"),
        ("a: {type: adc, input: pirr}", "", 'or sensor named "pirr". Did you mean "pir"?'),
        ("a: {type: adc, input: pir.moton}", "", 'Did you mean "motion"?'),
        (f"{ADC}, m: {{type: motor, input: a.sampel}}", "", 'Did you mean "sample"?'),
        ("m: {type: motor}", "", "give it an input"),
        ("m: {type: motor, input: pir, works: bath_lite}", "", 'Did you mean "bath_light"?'),
        ("m: {type: motor, input: {topic: a/#/b}}", "", "stand only for a whole level"),
        ("m: {type: motor, input: pir, publish: a/+}", "", "+ and # are not allowed"),
        ("m: {type: pid, setpoint: 1, input: pir, inputs: {x: pir}}", "", "Known: setpoint."),
        ("m: {type: relay, input: pir, pin: 4}, k: {type: relay, input: m, pin: 4}", "", "twice"),
        (f"{ADC}, b: {{type: base, input: a}}", "", "must be models of type wrapper"),
        (BASE + ", faulty_nodes: 1}", "", "to tolerate 1 faulty, it needs 3 nodes, and has 1"),
        (BASE + "}", f"  o: {{zone: z, models: {{{BASE}, rounds: 3}}}}}}", "the same rounds"),
        (BASE + "}, l: {type: listener, quantity: qq}", "", 'Did you mean "q"?'),
        ("r: {type: replay, file: ../x.csv}", "", "outside the scenario's folder"),
        ("mqtt: {type: adc, value: 1}", "", "every node has a model named mqtt"),
        (ADC, "  m: {count: 1000, models: {" + ADC + "}}", "limit of 1,000 nodes"),
        (ADC, "actuators: {h: {type: heater, room: bth}}", 'Did you mean "bath"?'),
        (ADC, "mqtt: {topic: '{sensr}'}", 'Did you mean "sensor"?'),
        (ADC, "mqtt: {outside: [m]}", 'no node named "m"'),
        (ADC, "expect: {e: {always: {front: AJAR}}}", 'is CLOSED or OPEN, never "AJAR"'),
        (ADC, "expect: {e: {always: {n.a.sampl: 1}}}", 'Did you mean "n.a.sample"?'),
        (ADC, "expect: {e: {when: {pir: ON}}}", "give either when, then and within, or always"),
    ],
)
def test_a_mistake_is_named_once_with_its_line(models, more, message):
    (found,) = problems(home(models, more))
    assert message in found
    assert found.startswith(("home.yaml:23:", "home.yaml:24:", "home.yaml:25:"))


OWN = '''
from dwellsim.devices import Device, Duration


class Delayer(Device):
    """Outputs its input times `gain`, a while later."""

    def __init__(self, name, gain=1, by: Duration = 1_000_000):
        super().__init__(name)
        self.input, self.out = self.input_port("input"), self.output_port("out")
        self.gain, self.by = gain, by

    def receive(self, bag):
        self.held, self.alarm = bag[self.input][-1], self.now + self.by

    def wake(self):
        self.send(self.out, self.gain / self.held)
'''


def test_a_model_of_the_users_own_takes_its_settings_from_its_constructor():
    scenario = home(ADC + ", d: {type: delayer, input: a, gain: 2.5, by: 0.2s}")
    run = dwellsim.run(scenario, plugins=write("own.py", OWN), duration="1s")
    assert rows(run, "signals", "time", "value", model="n.d") == [(0.201, 2.5)]
    assert dwellsim.run(run.path, plugins="own.py").signals.equals(run.signals)
    slip = home(ADC + ", d: {type: delayer, input: a, gian: 2}")
    assert 'Did you mean "gain"?' in problems(slip, plugins="own.py")[0]


def test_a_fault_in_the_users_model_names_the_node_and_the_line():
    scenario = home("a: {type: adc, value: 0}, d: {type: delayer, input: a, by: 1ms}")
    with pytest.raises(dwellsim.RunError, match=r'own.py:17: the node "n" failed: ZeroDivision'):
        dwellsim.run(scenario, plugins=write("own.py", OWN))


def test_a_loop_in_a_node_that_takes_no_time_is_named():
    models = f"{ADC}, r: {{type: relay, input: [a, s]}}, s: {{type: relay, input: r, log: false}}"
    with pytest.raises(dwellsim.RunError, match=r"a loop runs through n\.r, n\.s"):
        dwellsim.run(home(models), settings={"nodes.n.models.r.log": "false"})


CALENDAR = Calendar(localise(parse_moment("2025-03-20 06:00"), "Europe/Copenhagen"))


def series(text, column="T1"):
    return Recording(text, "f.csv", CALENDAR).series(column)


@pytest.mark.parametrize(
    "text",
    [
        "time,T1,T2\n0,20.5,1\n90,-3,1\n",
        "Lab log\n\nTime (s); t1 ;T2;\n0;20,5;1;\n;;;\n90;-3;1;\n\n",
        'time,T2,T1\n90,1,-3\n45,1,\n0,1,"20,5"\n',
        "time [min]\tT1\n0\t20.5\n1,5\t\N{MINUS SIGN}3\n",
        "T2,T1,time\n7,20.5,0\n7,-3,90\n",
        "time,T1\n(min),°C\n0,20.5\n1.5,-3\n",
        "time_ms,T1\n0,20.5\n90000,-3\n",
        "time T1\n00:00:00:000 20.5\n00:01:30:000 -3\n",
        "when,T1\n0s,20.5\n1min 30s,-3\n",
        "when,T1\n20/03/2025 06:00,20.5\n2025-03-20T05:01:30Z,-3\n",
    ],
)
def test_a_recording_reads_the_same_however_it_was_saved(text):
    assert series(text) == [(0, 20.5), (90_000_000, -3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,T1\n0,20,5\n", "f.csv:2: this row has 3 cells"),
        ("time;T1\n0;1,234\n", "f.csv:2: .* may mark decimals or thousands"),
        ("time,T1\n0,20\n1,warm\n", 'f.csv:3: "warm" is not a number'),
        ("time,T1\n0,20 C\n", "f.csv:2: .* Leave out units"),
        ("time,T1\n0,20\nlater,21\n", 'f.csv:3: "later" is not a duration'),
        ("time,T1\n04/05/2025 06:00,20\n", "f.csv:2: .* may be 4 May 2025 or 5 April 2025"),
        ("time,T1\n45736.25,20\n", "f.csv:2: .* may be a spreadsheet's date"),
        ("time,T1\n#REF!,20\n2,21\n", 'f.csv:2: "#REF!" is not a duration'),
        ("time,T11\n0,20\n", 'Did you mean "T11"'),
        ("time,T1\n", "no row has a time"),
    ],
)
def test_a_recording_that_is_unclear_says_why(text, message):
    with pytest.raises(dwellsim.InputError, match=message):
        series(text)


@given(st.text('0123456789,;.:-\t\n "eTs#', max_size=60))
def test_any_text_is_a_recording_in_order_or_a_clear_error(text):
    with contextlib.suppress(dwellsim.InputError):
        times = [time for time, _ in series(text, None)]
        assert times == sorted(times) and times[0] >= 0


@given(st.text(min_size=1), st.text(min_size=1))
def test_a_name_is_one_level_of_a_topic_and_no_other_names(name, other):
    assert not set(level(name)) & set("/+#$\0")
    assert (level(name) == level(other)) == (name == other)
