"""Collects the times and contents of one file's rows, a block of lines at a time."""

from array import array

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.specs.stamps import STAMP_SPANS, StampParser
from dwellsim.core.textfiles.tables import is_blank
from dwellsim.runs.logs.cells import RowContent, content
from dwellsim.runs.logs.delivery_columns import DeliveryColumns
from dwellsim.runs.logs.layouts import HeadedLayout, LogLayout
from dwellsim.runs.logs.line_shapes import BETWEEN, ShapeTable
from dwellsim.runs.logs.lines import LineBlock
from dwellsim.runs.tables import arrow_numbers, first_rows, numbered

_NO_CONTENT = -1


class RowCollector:
    """The readable rows of one file so far. What they say is added to `contents`."""

    def __init__(self, layout: LogLayout, contents: list[RowContent], decimal_commas: bool) -> None:
        self.layout, self.contents, self.decimal_commas = layout, contents, decimal_commas
        self.stamps, self.content_of, self.line_of = StampParser(), array("i"), array("i")
        self.deliveries = None
        if isinstance(layout, HeadedLayout) and layout.delivery:
            self.deliveries = DeliveryColumns(layout.delivery, layout.when[-1])
        self._rest = range(STAMP_SPANS, STAMP_SPANS + layout.parts)
        width = self._rest.stop + (self.deliveries.width if self.deliveries else 0)
        self._shapes = ShapeTable(layout.spans, width)
        self._codes: dict[str, int] = {}
        self._faults: dict[str, str] = {}

    def add(self, block: LineBlock, above: int) -> list[tuple[int, str]]:
        """Add the lines after the file's first `above`. Returns the faults, by line number."""
        lines, layout = self._shapes.shaped(block), self.layout
        is_row = np.arange(len(lines.shape)) + block.first > above
        known = np.flatnonzero(is_row & lines.is_known[lines.shape])
        stamps, is_plain = lines.stamps(0, known)
        if self.deliveries:
            self.deliveries.begin(lines, self._rest.stop, is_plain)
        rest_of = np.full(len(is_row), -1)
        rests, rest_of[is_plain] = lines.distinct(self._rest, np.flatnonzero(is_plain))
        faults: dict[int, str] = {}
        for row in np.flatnonzero(is_row & ~is_plain).tolist():
            try:
                minute, seconds, rest = layout.split(block.line(row))
                stamps.put(row, minute, seconds)
                rest_of[row] = len(rests)
                rests.append(BETWEEN.join(rest))
                if self.deliveries and isinstance(layout, HeadedLayout):
                    self.deliveries.put(row, layout.row)
            except ValueError as error:
                faults[row] = str(error)
        codes = self._content_codes(rests, rest_of)
        for row in np.flatnonzero((codes == _NO_CONTENT) & (rest_of >= 0)).tolist():
            faults[row] = self._faults[rests[rest_of[row]]]
        codes[list(faults)] = _NO_CONTENT
        rows = np.flatnonzero(codes != _NO_CONTENT)
        self.stamps.add_all(stamps, rows)
        self.content_of.frombytes(codes[rows].tobytes())
        self.line_of.frombytes((rows + block.first).astype(np.int32).tobytes())
        if self.deliveries:
            self.deliveries.keep(rows)
        wrong = (row for row in sorted(faults) if not is_blank(block.line(row)))
        return [(block.first + row, faults[row]) for row in wrong]

    def _content_codes(self, rests: list[str], rest_of: NDArray[np.int64]) -> NDArray[np.int32]:
        """Each line's position in `contents`, which are in the order in which they first come."""
        used = rest_of[rest_of >= 0]
        order = used[first_rows(numbered(arrow_numbers(used)))]
        codes = np.full(len(rests) + 1, _NO_CONTENT, np.int32)
        known, in_order = self._codes, map(rests.__getitem__, order.tolist())
        codes[order] = [known[each] if each in known else self._add(each) for each in in_order]
        return codes[rest_of]

    def _add(self, rest: str) -> int:
        try:
            cells = self.layout.cells(tuple(rest.split(BETWEEN)))
            self.contents.append(content(cells, self.decimal_commas))
            self._codes[rest] = len(self.contents) - 1
        except ValueError as error:
            self._codes[rest], self._faults[rest] = _NO_CONTENT, str(error)
        return self._codes[rest]
