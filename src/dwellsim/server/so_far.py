"""Keeps what is going on in a run beside its rows, for the pages of a live or unfinished run.

Only the run's process knows of those intervals, since a row is written when it is final.
"""

import base64
import json
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from dwellsim.core.textfiles.drafts import replacing
from dwellsim.engine.steering import Steering
from dwellsim.runs import Run, open_run
from dwellsim.runs.info import check_info

SO_FAR_FILE = ".so-far.json"


class SavingSteering(Steering):
    """A steering that writes down what is going on at each flush, until the run is complete."""

    def keep(self, so_far: Run) -> None:
        super().keep(so_far)
        file = so_far.path / SO_FAR_FILE
        if not so_far.complete:
            with suppress(OSError), replacing(file) as draft:
                draft.write_text(_packed(so_far), encoding="utf-8")
            return
        file.unlink(missing_ok=True)


def open_so_far(folder: Path) -> Run:
    """The run as of its last flush, with what was going on then if that was written down."""
    run = open_run(folder)
    if not run.complete:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            noted = json.loads((folder / SO_FAR_FILE).read_bytes())
            going_on = {
                name: pa.ipc.open_stream(base64.b64decode(text)).read_all()
                for name, text in noted["going_on"].items()
            }
            check_info(info := run.info | noted["info"])  # run.json alone says why it failed
            return Run(folder, info, going_on)
    return run


def _packed(run: Run) -> str:
    tables = {}
    for name, rows in run.going_on.items():
        sink, options = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
        with pa.ipc.new_stream(sink, rows.schema, options=options) as stream:
            stream.write_table(rows)
        tables[name] = base64.b64encode(sink.getvalue()).decode()
    return json.dumps({"info": run.info, "going_on": tables})
