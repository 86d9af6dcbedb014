"""The quick readers of YAML and of JSON's lines, against ruamel.yaml's parser."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim.core.errors import InputError
from dwellsim.core.textfiles.document import Document
from dwellsim.core.textfiles.yaml_reading import read_yaml, read_yaml_slowly

PIECES = [
    *("a: ", "b: ", "\n", "\n  ", "c", ", ", "- ", "k: [a", "j: {a: b", "]\n", "}\n", "07:30"),
    *("&x ", "*x", "<<: ", '"q"', " #c", "|\n  t\n", ">-\n  t\n  u\n", "\r\n", "é", "😀"),
    *"{}[]:,?#&*!|>'\"%~- \t\\\x85\u2028\ufeff",
]


def outcome(read, text):
    try:
        values = read(text, "s.yaml")
    except InputError as error:
        return str(error)
    return values.data and (values.data, values.lines, values.literal, values.folded)


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(["{}", "a: [{}]", "a:\n  {}\nb: 1"]), st.lists(st.sampled_from(PIECES)))
def test_both_parsers_give_the_same_values_lines_and_messages(frame, pieces):
    text = frame.format("".join(pieces[:8]))
    assert outcome(read_yaml, text) == outcome(read_yaml_slowly, text)


def test_a_block_that_starts_with_a_short_blank_line_is_refused_at_a_line():
    with pytest.raises(InputError, match=r"s\.yaml:3:4: this is not valid YAML: more indented"):
        Document("a: |\n  \n   t\nb: 1", "s.yaml")


_NAMES = st.text('ab,:[]{}"\\é', max_size=4)
_VALUES = st.recursive(
    st.none() | st.integers() | _NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_NAMES, inner, max_size=3),
)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(_VALUES)
def test_each_value_in_json_is_on_the_line_that_yaml_gives_it(data):
    text = "\n" + json.dumps(data, indent=1)
    document = Document(text, "s.json")
    for path, line in read_yaml_slowly(text, "s.json").lines.items():
        assert document.locate(path).line == document.locate((*path, "absent")).line == line
