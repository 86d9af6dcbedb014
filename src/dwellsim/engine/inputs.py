"""Reads back the messages that came into an earlier run from outside, to send them in again."""

import json
from contextlib import suppress
from pathlib import Path

from dwellsim.core.errors import InputError, RunError, counted, quoted
from dwellsim.core.options import Option
from dwellsim.devices.topics import topic_matches
from dwellsim.messages.mqtt import Publish
from dwellsim.nodes.checked import OUTSIDE
from dwellsim.nodes.mqtt_spec import MqttSpec
from dwellsim.runs.folder import Run, open_run
from dwellsim.scenario import Scenario, load
from dwellsim.scenario.finding import is_stored

#: The key in run.json which says that the run's inputs are the commands of `LiveRun.set`.
COMMANDED = "commanded"
#: The keys of `mqtt` that decide whom a message from outside is for, and what it means.
_DIALECT_KEYS = (
    *("base", "home", "command_topic", "keys", "values"),
    *("zigbee2mqtt", "zigbee2mqtt_base", "friendly_names", "offline_after"),
)


def in_dialect_of(scenario: Scenario, inputs: str | Path) -> Scenario:
    """The scenario with the topics and words of the run `inputs`, where it sets none of its own."""
    spec = scenario.spec.mqtt
    differing = _differing_keys(spec, open_run(inputs))
    unset = {f"mqtt.{k}": value for k, value in differing.items() if k not in spec.model_fields_set}
    return load(scenario, settings=unset)


def inputs_for(
    scenario: Scenario, seed: int, inputs: str | Path | None
) -> list[tuple[int, Publish]] | None:
    """The messages of the run `inputs`. By default, the commands of the run that is repeated."""
    if inputs is not None:
        messages = recorded_inputs(earlier := open_run(inputs))
        _check_topics(scenario, earlier, [message.topic for _, message in messages])
        return messages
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


def stored_inputs(run: Run) -> list[tuple[int, Publish]]:
    """The messages that came from outside, each with its time, in order."""
    from dwellsim.runs.queries import connected, rows_of

    start = round(run.start.timestamp() * 1_000_000)
    # DuckDB keeps the stored order only with no join. A long IN list becomes a join.
    query = f"""SELECT epoch_us(time) - {start}, port, text, value = 1 FROM signals
        WHERE node IS NULL AND model = '{OUTSIDE}' AND value IS NOT NULL
        AND text IS NOT NULL"""
    with connected(run) as database:
        return [(time, Publish(*packet)) for time, *packet in rows_of(database.sql(query))]


def recorded_inputs(run: Run) -> list[tuple[int, Publish]]:
    """As `stored_inputs`, but raises RunError for a run that was closed to input."""
    inputs = stored_inputs(run)
    if not (inputs or "mqtt" in run.summary or run.info.get(COMMANDED)):
        raise RunError(
            f"{run.path}: this run was not made with {Option.LINK} or {Option.HTTP}, "
            "so it had no input."
        )
    return inputs


def _differing_keys(spec: MqttSpec, earlier: Run) -> dict[str, object]:
    """The earlier run's value of each key of the dialect that has another in `spec`."""
    now, then = spec.model_dump(mode="json"), earlier.info.get("mqtt", {})
    return {key: then[key] for key in _DIALECT_KEYS if then.get(key, now[key]) != now[key]}


def _check_topics(scenario: Scenario, earlier: Run, topics: list[str]) -> None:
    """Refuse messages that would reach nothing, because the scenario has other topics."""
    nodes, then = scenario.nodes, MqttSpec.model_validate(earlier.info.get("mqtt", {}))
    differing = _differing_keys(nodes.mqtt, earlier)
    if (base := then.topics(earlier.info["name"]).base) != nodes.topics.base:
        differing["base"] = base
    if then.zigbee2mqtt and (base := then.zigbee_base(earlier.info["name"])) != (
        nodes.mqtt.zigbee_base(scenario.name)
    ):
        differing["zigbee2mqtt_base"] = base
    if not differing:
        return
    openings = f"{nodes.topics.own('openings')}/+/set"
    filters = [openings, *nodes.subscribes(), *scenario.declared.mqtt_filters]
    unmatched = {t for t in set(topics) if not any(topic_matches(each, t) for each in filters)}
    if lost := [topic for topic in topics if topic in unmatched]:
        wanted = " and ".join(f"mqtt.{k} to {json.dumps(v)}" for k, v in differing.items())
        raise InputError.at(
            Option.INPUTS,
            f"{counted(len(lost), 'message')} of {earlier.path} would reach nothing, such as that "
            f"on {quoted(lost[0])}, because this scenario has other topics. Set {wanted}, "
            "as in that run.",
        )
