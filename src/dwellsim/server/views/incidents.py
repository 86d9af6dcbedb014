"""A run's incidents, for its timeline."""

from pydantic import BaseModel, Field

from dwellsim.runs import Run
from dwellsim.runs.queries import connected

_MOST = 10_000
# If there are too many, each kind gets an equal share, so that many outages cannot hide one fall.
# Those of a kind are picked by a hash, so that they are from all over the run.
# Within a second, incidents of people come first.
_LANDMARKS = """
SELECT (epoch_us(start_time) - $start) / 1e6 AS second, subject, kind, total FROM (
    SELECT *, count(*) OVER () AS total FROM incidents
    WHERE subject NOT IN (SELECT unnest($sensors::TEXT[]))
    ORDER BY row_number() OVER (PARTITION BY kind ORDER BY hash(start_time, subject)), kind
    LIMIT $most)
ORDER BY floor(second), subject NOT IN (SELECT unnest($people::TEXT[])), second, kind, subject
"""


class Landmarks(BaseModel):
    """The starts of a run's incidents, in order of time."""

    shown: list[tuple[float, str]] = Field(description="The second, and words for the incident.")
    left_out: int


def landmarks(run: Run) -> Landmarks:
    """The incidents to mark. Faults of sensors are left out, as they would hide the rest."""
    if not run.has_rows("incidents"):
        return Landmarks(shown=[], left_out=0)
    values = {
        "most": _MOST,
        "start": round(run.start.timestamp() * 1e6),
        "sensors": list(run.info["sensors"]),
        "people": list(run.summary.get("people", ())),
    }
    with connected(run) as database:
        rows = database.execute(_LANDMARKS, values).fetchall()
    shown = [(second, f"{subject}: {kind}") for second, subject, kind, _ in rows]
    return Landmarks(shown=shown, left_out=rows[0][-1] - len(rows) if rows else 0)
