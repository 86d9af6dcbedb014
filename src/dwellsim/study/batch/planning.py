"""Checks what a batch is asked to do, and packs the files that its runs need."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from pathlib import Path, PurePosixPath

import dwellsim
from dwellsim.core import limits
from dwellsim.core.errors import InputError, Problem, SourceLocation, quoted
from dwellsim.core.options import Option
from dwellsim.core.specs import format_duration
from dwellsim.core.textfiles import read_text
from dwellsim.engine.arguments import length_of
from dwellsim.messages.tables import own_tables
from dwellsim.options.running import RunOptions
from dwellsim.options.studies import BatchOptions
from dwellsim.people.layer import PeopleLayer
from dwellsim.runs.metrics import check_metrics
from dwellsim.scenario import Scenario
from dwellsim.scenario.catalogues import catalogues
from dwellsim.scenario.finding import find_scenario, is_stored
from dwellsim.scenario.loading import load_draft
from dwellsim.study.batch.records import BatchFiles, BatchInputs, Manifest, digest_of
from dwellsim.study.batch.same_scenario import meaning_of
from dwellsim.study.batch.values import Values, VariedRange, points, read_values
from dwellsim.study.checks import outside_simulators


def plan(options: BatchOptions) -> tuple[Manifest, BatchFiles]:
    """The batch's manifest and files. Raises InputError for a value that the scenario refuses."""
    vary, settings, plugins = (
        options.vary or {},
        options.settings or {},
        [*map(Path, options.plugins)],
    )
    seeds, sample, duration, script = (
        options.seeds,
        options.sample,
        options.duration,
        options.script,
    )
    count = len(seeds) if isinstance(seeds, Sequence) else seeds
    _check_keys(vary, settings, duration)
    axes = {key: read_values(key, _texts(given), bool(sample)) for key, given in vary.items()}
    chosen = points(axes, sample, count)
    fixed = {key: _text(value) for key, value in settings.items()}

    file = find_scenario(options.scenario)
    text, kinds = read_text(file), catalogues(plugins)
    beside, first, checked = {file.name: file.read_bytes()}, None, []
    meaning = hashlib.sha256()
    # An event may fall after the run's end at some values, as a control, but not at all of them.
    always_impossible: set[object] | None = None
    for point in _points_to_check(axes):
        try:
            loaded, problems = load_draft(
                file, text, script, fixed | point, kinds=kinds, duration=duration, strict=False
            )
            problems.raise_any()
        except InputError as error:
            raise _with_vary_option(error, point, first is not None) from None
        length = _check_runnable(loaded, duration)
        if loaded.spec.metrics and loaded.spec.metrics not in checked:
            check_metrics(loaded)
            checked.append(loaded.spec.metrics)
        beside |= _files_named(loaded)
        meaning.update(meaning_of(loaded, length).encode())
        first = first or loaded
        here: set[object] = {where for where, _ in loaded.impossible}
        always_impossible = here if always_impossible is None else always_impossible & here
    assert first is not None
    if always_impossible and not is_stored(file):
        refused = InputError(each for where, each in first.impossible if where in always_impossible)
        raise _with_vary_option(refused, next(_points_to_check(axes)), others_pass=False)

    # The folder keeps its name, since a scenario without one is named after it.
    home = f"scenario/{file.resolve().parent.name or 'root'}"
    own = {f"plugin-{n}/{path.name}": path.read_bytes() for n, path in enumerate(plugins, 1)}
    given = {f"script/{Path(script).name}": Path(script).read_bytes()} if script else {}
    batch_files = BatchFiles(
        version=dwellsim.__version__,
        files={f"{home}/{name}": content for name, content in beside.items()} | own | given,
        scenario=f"{home}/{file.name}",
        script=next(iter(given), None),
        plugins=list(own),
        settings=fixed,
        duration=None if duration is None or length is None else format_duration(length),
    )
    inputs = BatchInputs(
        files=list(batch_files.files),
        scenario=batch_files.scenario,
        script=batch_files.script,
        plugins={name: hashlib.sha256(code).hexdigest() for name, code in own.items()},
        meaning=meaning.hexdigest(),
    )
    manifest = Manifest(
        name=first.name,
        version=batch_files.version,
        fingerprint=digest_of(batch_files.files),
        inputs=inputs,
        timezone=first.spec.timezone,
        seeds=_seeds(seeds, first.spec.seed),
        points=chosen,
        sampled=bool(sample),
        duration=batch_files.duration,
        settings=fixed,
        parameters={key: _text(v) for key, v in first.parameters.items() if key not in axes},
        metrics={name: metric.about or "" for name, metric in first.spec.metrics.items()},
        own_tables=own_tables(first.tables),
    )
    return manifest, batch_files


def _seeds(given: int | Sequence[int], first: int) -> list[int]:
    seeds = given if isinstance(given, Sequence) else range(first, first + given)
    return [RunOptions.fields()["seed"].checked(seed) for seed in seeds]


def _check_keys(
    vary: Mapping[str, object], settings: Mapping[str, object], duration: object
) -> None:
    if len(vary) > limits.VARIED:
        raise InputError.at(Option.VARY, f"at most {limits.VARIED} keys can be varied.")
    rivals = dict.fromkeys(settings, Option.SETTINGS) | {"seed": Option.SEEDS}
    rivals |= {} if duration is None else {"duration": Option.DURATION}
    for key in vary:
        if key in rivals:
            message = f"{quoted(key)} is given by {rivals[key]} already."
            raise InputError.at(Option.VARY.entry(key), message)


def _text(value: object) -> str:
    """As it would be written on the command line."""
    if isinstance(value, list | tuple | dict | bool | None):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, timedelta):
        return format_duration(value // timedelta(microseconds=1))
    return str(value)


def _texts(given: object) -> str | list[str]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        return _text(given)
    return [_text(value) for value in given]


def _points_to_check(axes: Mapping[str, Values]) -> Iterator[dict[str, str]]:
    """The combinations that are checked before the batch starts.

    One key changes at a time. A list gives all its values, and a range its first two and its last.
    """
    first = {key: values[0] for key, values in axes.items()}
    yield first
    for key, values in axes.items():
        later = range(1, len(values))
        for index in (
            sorted({*later[:1], *later[-1:]}) if isinstance(values, VariedRange) else later
        ):
            yield first | {key: values[index]}


def _with_vary_option(error: InputError, point: Mapping[str, str], others_pass: bool) -> InputError:
    """The same problems, with the option that their values came from."""
    varied = {Option.SETTINGS.entry(*each): Option.VARY.entry(*each) for each in point.items()}
    values = ", ".join(f"{key}={value}" for key, value in point.items())
    return InputError(
        Problem(SourceLocation(varied[place.file]), message)
        if place.file in varied
        else Problem(place, f"{message} (With {quoted(values)}.)" if others_pass else message)
        for place, message in error.marked_problems
    )


def _check_runnable(scenario: Scenario, duration: str | timedelta | None) -> int | None:
    """Refuse what a batch cannot run. Returns the length of its runs."""
    spec = scenario.spec
    if spec.mqtt.outside or outside_simulators(scenario):
        raise InputError.at(scenario.file, "a batch cannot have an outside node or simulator.")
    if spec.until and spec.until.by_hand and duration is None and spec.duration is None:
        message = f"nobody ends a batch's runs by hand. Give them a duration ({Option.DURATION})."
        raise InputError.at(scenario.file, message)
    return length_of(scenario, duration)


def _files_named(scenario: Scenario) -> dict[str, bytes]:
    folder, spec = Path(scenario.file).parent, scenario.spec
    read = scenario.layer(PeopleLayer).scripts.files()
    scripts = [each for each in (spec.script, *(p.script for p in spec.people.values())) if each]
    found = {}
    for given in (*scripts, *scenario.file_texts):
        name = PurePosixPath(given.replace("\\", "/"))
        if given in scenario.file_texts or str(folder / name) in read:
            if name.is_absolute() or ".." in name.parts:
                message = f"for a batch, name {quoted(given)} by its path inside this folder."
                raise InputError.at(scenario.file, message)
            found[str(name)] = (folder / name).read_bytes()
    return found
