from datetime import UTC, datetime

from dwellsim.devs import Population, Simulator
from dwellsim.messages.rows import SIGNALS
from dwellsim.runs.tables import to_tables
from dwellsim.world.row_buffer import RowBuffer


def test_rows_are_written_when_the_buffer_is_full_and_the_rest_when_it_is_flushed():
    batches = []
    buffer = RowBuffer(SIGNALS, batches.append, size=2)
    for time in range(5):
        buffer.add((time, "pid", "out", 1.0, None, None))
    assert [batch.columns["time"].tolist() for batch in batches] == [[0, 1], [2, 3]]
    buffer.flush()
    buffer.flush()
    assert [batch.columns["time"].tolist() for batch in batches[2:]] == [[4]]


def test_none_is_null_among_numbers_and_among_texts():
    batches = []
    buffer = RowBuffer(SIGNALS, batches.append)
    buffer.add((0, "rule", "out", None, "ON", None))
    buffer.add((1, "pid", "out", 3, None, None))
    buffer.flush()
    table = to_tables(batches, datetime(2026, 1, 1, tzinfo=UTC))["signals"]
    assert table.select(["value", "text", "node"]).to_pydict() == {
        "value": [None, 3.0],
        "text": ["ON", None],
        "node": [None, None],
    }


class Logger(Population):
    def __init__(self):
        super().__init__("logger")
        self.rows = RowBuffer(SIGNALS, self.hand_over)

    def catch_up(self):
        self.rows.flush()


def test_the_buffer_of_a_copied_model_writes_to_the_copy():
    written, copied = [], []
    copy = Simulator(Logger(), writer=written.append).copy()
    copy.writer = copied.append
    copy.top.rows.add((0, "pid", "out", 1.0, None, None))
    copy.run(1)
    assert (len(written), len(copied)) == (0, 1)
