"""Reads back the messages that came into an earlier run from outside, to send them in again."""

from contextlib import suppress
from pathlib import Path

from dwellsim.core.errors import InputError, RunError
from dwellsim.core.options import Option
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.network import OUTSIDE
from dwellsim.runs.folder import Run, open_run
from dwellsim.scenario import Scenario
from dwellsim.scenario.finding import is_stored

#: The key in run.json which says that the run's inputs are the commands of `LiveRun.set`.
COMMANDED = "commanded"


def inputs_for(
    scenario: Scenario, seed: int, inputs: str | Path | None
) -> list[tuple[int, Publish]] | None:
    """The messages of the run `inputs`. By default, the commands of the run that is repeated."""
    if inputs is not None:
        return recorded_inputs(open_run(inputs))
    source = scenario.source
    if is_stored(source.file):
        with suppress(RunError):  # a scenario runs even if the folder around it is damaged
            if (earlier := open_run(source.file.parent)).info.get(COMMANDED):
                commands = recorded_inputs(earlier)
                if commands and (seed != earlier.seed or source.settings or source.script):
                    raise InputError.at(
                        str(earlier.path),
                        "a loop steered this run, and its commands fit only its own seed and "
                        "settings. Run the loop again, with dwellsim.start. To send the old "
                        f"commands all the same, give this folder as {Option.INPUTS}.",
                    )
                return commands
    return None


def recorded_inputs(run: Run) -> list[tuple[int, Publish]]:
    """The messages that came from outside, each with its time, in order."""
    from dwellsim.runs.queries import connected, rows_of

    start = round(run.start.timestamp() * 1_000_000)
    query = f"""SELECT epoch_us(time) - {start}, port, text, value = 1 FROM signals
        WHERE node IS NULL AND model = '{OUTSIDE}' AND value IS NOT NULL
        AND text IS NOT NULL"""
    with connected(run) as database:
        inputs = [(time, Publish(*packet)) for time, *packet in rows_of(database.sql(query))]
    if not (inputs or "mqtt" in run.summary or run.info.get(COMMANDED)):
        raise RunError(
            f"{run.path}: this run was not made with {Option.LINK} or {Option.HTTP}, "
            "so it had no input."
        )
    return inputs
