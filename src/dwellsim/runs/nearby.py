"""Lists the readings and commands around one moment of a run, to show why a test failed."""

from collections.abc import Sequence

from dwellsim.core.specs.calendar import Calendar
from dwellsim.runs.folder import Run
from dwellsim.runs.queries import connected, rows_of

_BEFORE, _AFTER, _OF_EACH_NAME = 10, 8, 2
_LONGEST_TEXT = 110
_EVENTS = f"""
WITH events AS (
    SELECT epoch_us(coalesce(received, time)) - $start AS us,
        CASE WHEN received IS NULL THEN 'lost' ELSE 'reading' END AS kind, sensor AS name,
        sensor || ' ' || property || ' ' || coalesce(text, format('{{:g}}', value), '') AS what
    FROM readings
    UNION ALL
    SELECT epoch_us(time) - $start,
        CASE WHEN model = 'outside' THEN 'command' WHEN port = 'ignored' THEN port ELSE 'state' END,
        model,
        CASE WHEN model = 'outside' THEN port || ' ' WHEN port = 'ignored' THEN ''
            WHEN port = 'state' THEN model || ' ' ELSE model || '.' || port || ' ' END
            || coalesce(text, format('{{:g}}', value), '')
    FROM signals WHERE node IS NULL
), named AS (FROM events WHERE list_contains($names, name))
(FROM events WHERE us <= $at ORDER BY us DESC, what LIMIT {_BEFORE})
UNION (FROM events WHERE us > $at ORDER BY us, what LIMIT {_AFTER})
UNION (FROM named QUALIFY row_number()
    OVER (PARTITION BY name, us <= $at ORDER BY abs(us - $at), what) <= {_OF_EACH_NAME})
"""


def events_around(
    run: Run, at: int, names: Sequence[str] = (), actions: Sequence[tuple[int, str]] = ()
) -> list[str]:
    """A line for each event near `at`, which is in microseconds from the start.

    The nearest events of the sensors and actuators in `names` are among them, however far away.
    `actions` are what a test did, and when.
    """
    given = {"start": round(run.start.timestamp() * 1e6), "at": at}
    devices = ["", *names, *(name.rpartition(".")[0] for name in names)]
    with connected(run) as database:
        answer = database.sql(_EVENTS, params={**given, "names": devices})
        events = [(us, kind, what) for us, kind, _, what in rows_of(answer)]
    events = [(us, "test", what) for us, what in actions[-_BEFORE:]] + sorted(events)
    events.sort(key=lambda event: event[0])
    calendar = Calendar(run.start)
    lines = [f"Readings and commands around {calendar.local(at):%Y-%m-%d %X}:"]
    for us, kind, what in events:
        time = calendar.local(us)
        day = "" if time.date() == calendar.local(at).date() else f" on {time:%Y-%m-%d}"
        shown = "".join(c if c.isprintable() else " " for c in what[:_LONGEST_TEXT])
        lines.append(f"  {time:%X}.{time.microsecond // 1000:03}  {kind:8} {shown}{day}")
    return lines if events else ["There were no readings or commands."]
