"""Works out what becomes of the devices that a scenario has, and names the new ones."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from dwellsim.scenario import Scenario
from dwellsim.study.place.drafts import ScenarioDraft


class ExistingDevices(NamedTuple):
    """The scenario's own devices of one kind."""

    staying: list[str]
    going: list[str]
    #: Of those that were to be replaced, the ones that something else names.
    named: list[str]


def named_elsewhere(draft: ScenarioDraft, scenario: Scenario, names: Sequence[str]) -> list[str]:
    """The names that a script, node, alert or other section mentions, also within a topic."""
    skipped = {"name", "about", "plan", "sensors", "radios", "parameters", "climate", "fleet"}
    spec = scenario.spec.model_dump(mode="json", exclude_unset=True, exclude=skipped)
    texts = [text for section in spec.values() for text in _texts(section)]
    texts += [radio.at for radio in scenario.spec.radios.values() if isinstance(radio.at, str)]
    texts += [text for name, text in draft.files.items() if name not in scenario.file_texts]
    everything = "\n".join(texts)
    return [name for name in names if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", everything)]


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, dict | list):
        for part in [*data, *data.values()] if isinstance(data, dict) else data:
            yield from _texts(part)
    elif isinstance(data, str):
        yield data


def new_names(scenario: Scenario, stem: str, freed: Collection[str] = ()) -> Iterator[str]:
    site = scenario.site
    layout = scenario.plan.layout
    taken = {*site.sensors, *site.radios, *scenario.spec.radios, *site.objects, *site.agents}
    taken = {*taken, *layout.rooms, *layout.doors, *scenario.spec.nodes} - set(freed)
    return (name for n in itertools.count(1) if (name := f"{stem}_{n}") not in taken)


def rewired(
    draft: ScenarioDraft, scenario: Scenario, going: Collection[str], new: Sequence[str]
) -> ScenarioDraft:
    """Make the first radio that sent for a removed sensor send for the new sensors."""
    radios, specs = draft.section("radios"), scenario.spec.radios
    unassigned = [] if any("all" in spec.sensors for spec in specs.values()) else list(new)
    for name, spec in specs.items():
        left = [sensor for sensor in spec.sensors if sensor not in going]
        if left != spec.sensors:
            if spec.node is None and spec.carrier is None:
                left, unassigned = left + unassigned, []
            radios[name] = radios[name] | {"sensors": left}
            if not left and spec.at is None and spec.carrier is None:
                del radios[name]
    return draft.with_section("radios", radios) if specs else draft
