"""What the two event logs for process mining, XES and OCEL, have in common."""

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.export.job import LABELLED_ACTIVITIES, ExportJob

_INSTANCES = f"""
CREATE TEMP TABLE instances AS
SELECT *, row_number() OVER (ORDER BY start_time, depth, agent, activity, end_time) AS instance
FROM {LABELLED_ACTIVITIES}
"""


def wanted_events(job: ExportJob, default: str) -> tuple[bool, bool]:
    """Whether the log's events include the activities, and whether they include the readings."""
    events = job.options.events or default
    if events == "activities" and not job.run.has_rows("activities"):
        message = (
            "this run has no activities. Take its sensors as the events "
            f"({Option.EVENTS.set_to('sensors')}), or add activity blocks to its scripts."
        )
        raise InputError.at(str(job.run.path), message)
    return events != "sensors", events != "activities"


def number_activities(job: ExportJob) -> None:
    """Add the table `instances`: the activities, each with its number from 1 as `instance`."""
    job.database.execute(_INSTANCES)
