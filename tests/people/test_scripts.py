import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dwellsim
from dwellsim.core.errors import Problems, SourceLocation
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.people.script import Script
from tests.homes import FLAT, flat, problems, write


def length(scenario, **options):
    return dwellsim.run(scenario, **options).summary["simulated_s"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        (
            "wait(1);\n goto(frige);",
            'ada.ail:2:7: there is no object, room or sensor named "frige". Did you mean "fridge"?',
        ),
        (
            "wiat(5);",
            'ada.ail:1:1: there is no command or macro named "wiat". Did you mean "wait"?',
        ),
        ("wait(1)\nwait(2);", 'ada.ail:1:8: a ";" is missing after wait(…).'),
        ("goto(bed;\nwait(2);", 'ada.ail:1:9: expected "," or ")", found ";".'),
        ("goto bed;", 'ada.ail:1:1: expected "(" after "goto", found "bed".'),
        ("macro(m) {\n wait(1);\n", 'ada.ail:1:10: this "{" is never closed. Add a "}".'),
        ("wait(1);\n}", 'ada.ail:2:1: this "}" closes nothing.'),
        ("wait(1); /* open", "ada.ail:1:10: this comment is never closed."),
        ("# note\nwait(1);", 'ada.ail:1:1: a comment starts with "//"'),
        ("\n", "ada.ail: this script is empty."),
        ("wait(-1);", 'ada.ail:1:6: "-1" is not a duration.'),
        ("wait(1,5);", "ada.ail:1:1: write wait(SECONDS); such as wait(2.5);"),
        ("goto(1.5, 2);", "ada.ail:1:6: goto(X, Y) takes whole numbers: tiles, not metres."),
        ("goto(40, 2);", "ada.ail:1:6: tile (40, 2) is outside the plan. The nearest free tile is"),
        ("goto(9, 7);", 'ada.ail:1:6: tile (9, 7) is inside "fridge".'),
        ("interact(tv, OF);", 'ada.ail:1:14: there is no command of "tv" named "OF". Did you mean'),
        ("interact(M1, ON);", 'ada.ail:1:10: "M1" is a passive sensor, and takes no commands.'),
        ("interact(bed, ON);", 'ada.ail:1:10: "bed" is not a sensor'),
        ("macro(a) { a(); } a();", 'ada.ail:1:7: the macro "a" calls itself (a -> a)'),
        ("macro(a){b();} macro(b){c();} macro(c){a();} a();", "calls itself (a -> b -> c -> a)"),
        ("macro(a){}\nmacro(a){} a();", 'ada.ail:2:7: macro "a" is at ada.ail:1:7 already.'),
        (
            "macro(unused) { goto(moon); } wait(1);",
            "ada.ail:1:22: there is no object, room or sensor named",
        ),
        ("wait(1); agent(Ada) {}", 'there is no person named "Ada". Did you mean "ada"?'),
        ("macro(day) { wait(1); }", "ada.ail:1:7: this script gives ada nothing to do."),
        ("wait(1); agent(ada) {}", "ada.ail:1:16: ada has instructions at ada.ail:1:1 already."),
    ],
)
def test_a_fault_in_a_script_is_reported_with_its_place_and_fix(script, expected):
    (message,) = problems(flat(script))
    assert expected in message


def test_a_block_that_its_person_would_not_run_is_reported():
    (message,) = problems(flat("agent(ada) {}\nagent(ben) { wait(1); }", FLAT + "  ben: {}\n"))
    assert message.startswith("ada.ail:2:7: ben does not use this script.")


def test_all_faults_in_a_script_come_together():
    messages = problems(flat("goto(frige)\nwiat(1);\ninteract(tv, BANG);"))
    assert [message.split(":")[1] for message in messages] == ["1", "1", "2", "3"]


def test_a_faulty_statement_that_is_repeated_is_reported_at_each_place():
    found = Problems(lambda path: SourceLocation("s.ail"))
    Script(ScriptSource("go(a); wait(1);\n  go(a); // b\nrepeat { go(a); }", "s.ail"), found)
    places = [(place.line, place.column) for place, _ in found.found]
    assert sorted(places) == [(1, 1), (2, 3), (3, 10)]


def test_a_script_in_the_scenario_reports_the_scenarios_line():
    block = "  ada:\n    script: |\n      wait(1);\n      goto(frige);\n"
    (message,) = problems(write("home.yaml", FLAT[: FLAT.index("  ada:")] + block))
    assert message.startswith("home.yaml:19: there is no object")


def test_a_script_in_json_reports_both_lines():
    script = write("input.json", {"input": "agent(ada){\n  goto(frige); }"})
    (message,) = problems(flat(), script=script)
    assert message.startswith("input.json:2: line 2, column 8 of the script: there is no object")


def test_names_may_hold_spaces_accents_and_digits():
    text = FLAT.replace("fridge", "køle skab").replace("shower", "007").replace("M1", "'a,b'")
    assert length(flat('goto( køle skab ); goto(007); goto("a,b");', text)) > 0


def test_a_person_may_replace_a_shared_macro():
    write("all.ail", "macro(nap) { wait(10); } macro(tea) { wait(100); }")
    assert length(flat("macro(nap) { wait(1); } nap(); tea();", FLAT + "script: all.ail\n")) == 101


def test_the_script_option_replaces_every_script():
    assert length(flat("nonsense"), script=write("other.ail", "wait(7);")) == 7


def test_macros_nest_deeper_than_the_python_stack():
    macros = "".join(f"macro(m{n}) {{ wait(1); m{n + 1}(); }}" for n in range(3000))
    assert length(flat(macros + "macro(m3000) {} m0();")) == 3000


def doubling(body, times=80):
    macros = "".join(f"macro(m{n + 1}) {{ m{n}(); m{n}(); }}" for n in range(times))
    return f"macro(m0) {{ {body} }} {macros} m{times}(); wait(1);"


def test_macros_that_double_are_never_spelled_out():
    with pytest.raises(dwellsim.RunError, match="no time passing"):
        length(flat(doubling("")), duration="1s")
    assert length(flat(doubling("wait(1);")), duration="100s") == 100
    with pytest.raises(dwellsim.InputError, match="limit of 100 years"):
        length(flat(doubling("wait(1);")))


def read(text):
    found = Problems(lambda path: SourceLocation("unused"))
    with contextlib.suppress(dwellsim.InputError):
        return Script(ScriptSource(text, "s.ail"), found), list(found.found)
    return None, list(found.found)


PIECES = [
    *'(){};,"/*\n -.#é\0',
    "goto",
    "if",
    "else",
    "repeat",
    "wait",
    "macro",
    "agent",
    "interact",
    "a",
    "1",
    "/*",
    "//",
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from([*PIECES, "wait(1);", "macro(a){", "a();"])).map("".join))
def test_any_text_is_read_or_refused_at_one_of_its_lines(text):
    script, faults = read(text)
    assert faults or script.readable
    assert all(1 <= fault.place.line <= text.count("\n") + 1 for fault in faults)


@given(st.lists(st.integers(0, 999), min_size=1), st.data())
def test_spaces_and_comments_between_tokens_change_nothing(waits, data):
    gaps = st.sampled_from(["", " ", "\t", "\n", "/* wait(9); */", "// wait(9); /*\n", "/**/"])
    tokens = [token for seconds in waits for token in ("wait", "(", str(seconds), ")", ";")]
    script, faults = read("".join(token + data.draw(gaps) for token in tokens))
    assert not faults
    assert [(s.name.text, s.arguments[0].text) for s in script.loose.body] == [
        ("wait", str(w)) for w in waits
    ]
