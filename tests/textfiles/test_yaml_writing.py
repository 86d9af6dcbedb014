"""What we write as YAML reads back the same in a library that did not write it."""

from hypothesis import example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from dwellsim.core.textfiles.yaml_writing import YamlEntry, yaml_text

PIECES = [*"\n\n\n\t\r\0  ,:\"'#-.{}[]&*!?%|>\\_aé²😀\x7f\x85\xa0\u2028\ufeff", "---", "..."]
PIECES += ["0", "17", "e", "0x", "0o", "true", "null", "no", "2025-03-03", "a" * 1_100]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
scalars = texts | st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False)


def containers(values):
    mappings = st.dictionaries(texts, values, max_size=3)
    return st.lists(values, max_size=3) | mappings | mappings.map(YamlEntry)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(texts, st.recursive(scalars, containers, max_leaves=6), max_size=3))
@example({"a": [[" b\n\n", {"c": "\nd"}], "\te\n "], "f": "g\n\n"})
def test_any_plain_data_reads_back_the_same(data):
    assert YAML(typ="safe", pure=True).load(yaml_text(data)) == data


def test_entries_and_numbers_take_one_line_and_a_script_keeps_its_lines():
    data = {"rooms": {"007": YamlEntry(rect=[0, 1.5], to=["hall"])}, "days": ["mon", "07:30"]}
    assert yaml_text(data | {"at": [1, 2], "script": "wait(1s)\n\nleave\n"}).splitlines() == [
        *("rooms:", "  '007': {rect: [0, 1.5], to: [hall]}", "days:", "- mon", '- "07:30"'),
        *("at: [1, 2]", "script: |", "  wait(1s)", "", "  leave"),
    ]
