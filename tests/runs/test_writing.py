"""The writer keeps text as codes. Whatever the batches' words, each cell reads back as given."""

import tempfile
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim.messages.rows import Labels, Rows, Vocabulary
from dwellsim.runs.tables import schema
from dwellsim.runs.writing import RunWriter

MANY_WORDS = [f"word{number}" for number in range(31_000)]
few_words = st.lists(st.sampled_from(["ON", "OFF", "", "é"]), max_size=5)
words = st.none() | few_words | few_words.map(Vocabulary) | st.just(MANY_WORDS)
batches = st.lists(st.tuples(st.sampled_from([1, 150, 2_500]), words), min_size=1, max_size=4)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(batches)
def test_text_reads_back_from_batches_with_different_words(batches):
    rng, expected = np.random.default_rng(1), []
    with tempfile.TemporaryDirectory() as folder:
        writer = RunWriter(Path(folder), datetime(2026, 1, 1, tzinfo=UTC), threaded=False)
        for count, words in batches:
            columns, codes = {"time": np.arange(count)}, rng.integers(-1, len(words or ()), count)
            if words is not None:
                columns["message"] = Labels(codes, words)
            writer.add(Rows("news", columns))
            expected += [None if code < 0 else words[code] for code in codes]
        writer.flush()
        found = pq.ParquetFile(Path(folder, "news", "part-00000000.parquet")).read()
    assert found.schema == schema("news", "UTC")
    assert found["message"].to_pylist() == expected
