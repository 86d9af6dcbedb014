"""The labels of the `features` export: the category that takes up most of each minute."""

import numpy as np
import pyarrow as pa

from dwellsim.core.units import MINUTE
from dwellsim.export.coded import NULL, Coded, coded
from dwellsim.export.job import LABELLED_ACTIVITIES, ExportJob, label_timeline
from dwellsim.runs.tables import arrow_texts, numpy_numbers

_SPELLS = f"""
SELECT agent, category, epoch_us(time) AS since,
    epoch_us(lead(time) OVER (PARTITION BY agent ORDER BY time)) AS until
FROM ({label_timeline(LABELLED_ACTIVITIES)}) QUALIFY category IS NOT NULL AND until > since
"""


class MinuteLabels:
    """The labels of these people's minutes. Of two equal shares, the later name is taken."""

    def __init__(self, job: ExportJob, people: pa.Array) -> None:
        spells = job.table(_SPELLS)
        names = arrow_texts(sorted(spells["category"].unique().to_pylist(), reverse=True))
        self._words, self._people = pa.concat_arrays([NULL, names]), len(people)
        person = coded(spells["agent"]).position_in(people)
        label = coded(spells["category"]).position_in(self._words)
        since, until = (numpy_numbers(spells[edge]) for edge in ("since", "until"))
        self._spells = np.array([person, label, since, until], np.int64)[:, person >= 0]

    def during(self, minutes: range) -> Coded:
        """A row for each person in each of these minutes, which are numbered from 1970."""
        start, end = minutes.start * MINUTE, minutes.stop * MINUTE
        is_within = (self._spells[2] < end) & (self._spells[3] > start)
        person, label, *edges = self._spells[:, is_within]
        since, until = np.clip(edges, start, end) - start
        counts = (until - 1) // MINUTE - since // MINUTE + 1
        spell = np.repeat(np.arange(len(counts)), counts)
        nth = np.arange(len(spell)) + (since // MINUTE - (counts.cumsum() - counts))[spell]
        share = np.minimum(until[spell], (nth + 1) * MINUTE)
        share -= np.maximum(since[spell], nth * MINUTE)
        shape = len(minutes) * self._people, len(self._words)
        cells = (nth * self._people + person[spell]) * shape[1] + label[spell]
        shares = np.bincount(cells, share, shape[0] * shape[1]).reshape(shape)
        return Coded(shares.argmax(axis=1), self._words)
