"""CSV that DuckDB writes for us, beside that of Python's own writer."""

import csv
import io

import duckdb
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from dwellsim.core.textfiles.formulas import escape_formula
from dwellsim.export.text_tables import write_csv

CELLS = st.none() | st.text("=+-@\t\r\n'\", 1.eé\\", max_size=5)
DATABASE = duckdb.connect()


@settings(max_examples=40)
@given(st.integers(1, 2).flatmap(lambda n: st.lists(st.tuples(*[CELLS] * n), min_size=1)))
def test_any_text_is_read_back_and_none_is_a_formula(rows):
    columns = {
        f"c{n}": pa.array(cells, pa.string()) for n, cells in enumerate(zip(*rows, strict=True))
    }
    write_csv(DATABASE.from_arrow(pa.table(columns)), file := io.StringIO(newline=""))
    read = list(csv.reader(io.StringIO(file.getvalue(), newline="")))
    assert read == [list(columns), *([escape_formula(cell or "") for cell in row] for row in rows)]


def test_lists_of_times_are_quoted_and_negative_numbers_are_left_alone():
    query = "SELECT -1.5 AS n, -INTERVAL 1 HOUR AS i, [DATE '2025-01-02', NULL] AS d, NULL AS x"
    write_csv(DATABASE.sql(query), file := io.StringIO())
    assert file.getvalue() == 'n,i,d,x\n-1.5,-01:00:00,"[2025-01-02, NULL]",\n'
