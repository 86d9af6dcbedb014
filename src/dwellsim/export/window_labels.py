"""The labels of the `windows` export: what takes up most of each window."""

import numpy as np

from dwellsim.export.coded import coded
from dwellsim.export.incidents import sort_incidents
from dwellsim.export.job import ExportJob
from dwellsim.export.text_columns import filled
from dwellsim.export.window_states import WindowStates, carried_forward
from dwellsim.runs.tables import arrow_texts, numpy_numbers

_NO_LABEL = "none"
_SPELLS = """
CREATE TEMP TABLE spells AS
WITH timeline AS (SELECT *, lead(time) OVER (PARTITION BY agent ORDER BY time) AS until FROM labels)
SELECT 'activity:' || agent AS heading, headline.name AS label, time AS since, until FROM timeline
UNION ALL SELECT 'step:' || agent, step, time, until FROM timeline
UNION ALL SELECT 'category:' || agent, category, time, until FROM timeline
UNION ALL SELECT if(kind LIKE '%_drift', 'drift:', 'incident:') || subject, kind, start_time,
    end_time FROM sorted_incidents WHERE family != 'fault'
UNION ALL SELECT 'fault:' || subject, kind, start_time, end_time FROM sorted_incidents
    WHERE family = 'fault'
UNION ALL SELECT 'incidents', kind, start_time, end_time FROM sorted_incidents
    WHERE end_time > start_time
"""
# A label can change only in a window in which a spell starts or ends, and in the one after it.
_CHANGES = """
WITH pieces AS MATERIALIZED (
    SELECT *, greatest(since, 0) // {window} AS first, (until - 1) // {window} AS last
    FROM (SELECT heading, label, epoch_us(since) - {origin} AS since,
        epoch_us(until) - {origin} AS until FROM spells WHERE label IS NOT NULL)
    WHERE until > 0 AND last >= first),
points AS MATERIALIZED (
    SELECT *, row_number() OVER (ORDER BY heading, nth) AS point FROM (
        SELECT DISTINCT heading, unnest([first, first + 1, last, last + 1]) AS nth FROM pieces)),
covered AS (
    SELECT label, since, until, unnest(range(opening.point, closing.point + 1)) AS point FROM pieces
    JOIN points opening ON opening.heading = pieces.heading AND opening.nth = first
    JOIN points closing ON closing.heading = pieces.heading AND closing.nth = last),
shares AS (
    SELECT point, heading, label,
        sum(least(until, (nth + 1) * {window}) - greatest(since, nth * {window}))::BIGINT AS share
    FROM covered JOIN points USING (point) GROUP BY ALL),
longest AS (
    SELECT point, arg_max(label, (share, label)) AS label
    FROM shares WHERE heading != 'incidents' GROUP BY point, heading
    HAVING 2 * sum(share) >= {window} OR NOT regexp_matches(heading, '^(activity|step|category):')
    UNION ALL SELECT point, string_agg(label, '; ' ORDER BY label)
    FROM shares WHERE heading = 'incidents' GROUP BY point)
SELECT nth, heading, label FROM points LEFT JOIN longest USING (point) ORDER BY nth
"""
_FAULTY = "SELECT DISTINCT subject FROM sorted_incidents WHERE family = 'fault' ORDER BY subject"


class WindowLabels:
    """The label columns of a run's windows, which start at `origin`, in Unix microseconds."""

    def __init__(self, job: ExportJob, origin: int) -> None:
        sort_incidents(job)
        job.add_labels()
        job.database.execute(_SPELLS)
        people, kinds = job.people(), ("activity", "step", "incident", "category", "drift")
        self.headings = [f"{kind}:{person}" for kind in kinds for person in people]
        self.headings += [*(f"fault:{subject}" for (subject,) in job.rows(_FAULTY)), "incidents"]
        changes = job.table(
            _CHANGES.format(origin=f"({origin})", window=f"{job.options.window}::BIGINT")
        )
        column = coded(changes["heading"]).position_in(arrow_texts(self.headings))
        labels, has_column = coded(changes["label"]), column >= 0  # an alert has none, for one
        self.words = filled(labels.words, _NO_LABEL)
        self._window, self._column = numpy_numbers(changes["nth"])[has_column], column[has_column]
        self._label = labels.codes[has_column]
        self._latest = np.full(len(self.headings), len(self.words) - 1)

    def during(self, windows: range) -> WindowStates:
        """Positions in `words`. Each call must take the windows after those of the last."""
        rows = slice(*self._window.searchsorted([windows.start, windows.stop]))
        changes = self._window[rows] - windows.start, self._column[rows], self._label[rows]
        states = carried_forward(self._latest, len(windows), *changes)
        self._latest = states.last()
        return states
