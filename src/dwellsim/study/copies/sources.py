"""Gives each copy its scenario and its seed: from one scenario, a corpus, or the generator."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from concurrent.futures import Future
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import dwellsim
from dwellsim.core.errors import InputError, counted
from dwellsim.core.options import Option, mark
from dwellsim.core.result_files import CORPUS_FILE
from dwellsim.core.specs import format_duration
from dwellsim.engine.workers import Worker
from dwellsim.examples import SCENARIO_FILE
from dwellsim.homes import check_options
from dwellsim.homes.generating import DEFAULT_DURATION
from dwellsim.nodes.layer import NodesLayer
from dwellsim.options.copies import RANDOM, CopiesOptions
from dwellsim.options.homes import HomeOptions
from dwellsim.scenario import Scenario, load
from dwellsim.scenario.catalogues import catalogues
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.study.batch.run_set import read_jobs, run_folder
from dwellsim.study.checks import outside_simulators
from dwellsim.study.copies.topics import topic_settings
from dwellsim.study.corpus.records import CorpusManifest, HomeRecipe, home_seed
from dwellsim.study.corpus.worker import facts_of, generator_fingerprint, home_of

#: What generated homes are called together, in topics and in the folder's name.
_GENERATED = "homes"
#: Fewer are generated before a worker has started.
_HOMES_FOR_A_WORKER = 100


class HomeToRun(NamedTuple):
    """One copy, before it is built."""

    scenario: Scenario
    seed: int
    #: What the generator says of it, if it is generated.
    facts: Mapping[str, Any] = {}


class HomeSource(ABC):
    """Where the copies come from. Making one checks the first home, and raises InputError."""

    def __init__(self, options: CopiesOptions, name: str | None = None) -> None:
        self.options = options
        first = self._load(0, options.settings or {}).scenario
        _check_self_contained(first)
        self.name = name or first.name
        self._settings = {**(options.settings or {}), **topic_settings(first.spec.mqtt, name)}

    def home(self, number: int) -> HomeToRun:
        return self._load(number, self._settings_of(number))

    def _settings_of(self, number: int) -> dict[str, object]:
        return self._settings | {"mqtt.home": number}

    def preparing(self) -> AbstractContextManager[None]:
        """A block in which to ask for all the homes in order. It may work ahead meanwhile."""
        return nullcontext()

    @abstractmethod
    def _load(self, number: int, settings: Mapping[str, object]) -> HomeToRun: ...

    def _loaded(self, given: Any, settings: Mapping[str, object]) -> Scenario:
        script, plugins, duration = self.options.script, self.options.plugins, self.options.duration
        return load(given, script=script, settings=settings, plugins=plugins, duration=duration)


class ScenarioCopies(HomeSource):
    """Copies of one scenario, each with a seed of its own."""

    _first: Scenario | None = None
    _home_0: Scenario | None = None

    def _load(self, number: int, settings: Mapping[str, object]) -> HomeToRun:
        if self._first is None:
            scenario = self._first = self._loaded(self.options.scenario, settings)
        elif self._home_0 and (moved := self._home_0.layer(NodesLayer).for_home(number)):
            layer, context = moved  # it shares the plan and the scripts with home 0
            scenario = replace(
                self._home_0.with_layer(layer),
                spec=cast(ScenarioSpec, context.spec),
                declared=context.declared,
            )
        else:  # no file is read again, and no plug-in is run again
            scenario = load(self._first, settings=settings)
            self._home_0 = self._home_0 or scenario
        seed = scenario.spec.seed % 2**32 if self.options.seed is None else self.options.seed
        return HomeToRun(scenario, home_seed(seed, number))


class GeneratedHomes(HomeSource):
    """The homes of a corpus with this recipe and seed, whether or not that has been made."""

    def __init__(self, options: CopiesOptions, recipe: HomeRecipe, seed: int) -> None:
        self.seed = seed
        kinds = catalogues(list(map(Path, options.plugins)))
        self._generate = partial(_generated, recipe, options.script, kinds)
        self._ahead: dict[int, Future[HomeToRun]] = {}
        self._worker: Worker | None = None
        super().__init__(options, _GENERATED)

    @contextmanager
    def preparing(self) -> Iterator[None]:
        """A worker generates and checks homes from the last one down, until this process meets it.

        A plug-in's classes cannot come from another process, so then there is none.
        """
        if self.options.copies < _HOMES_FOR_A_WORKER or self.options.plugins:
            yield
            return
        with Worker("homes") as self._worker:
            self._ahead = {
                n: self._worker.submit(
                    self._generate, home_seed(self.seed, n), self._settings_of(n)
                )
                for n in reversed(range(self.options.copies // 4, self.options.copies))
            }
            yield

    def _load(self, number: int, settings: Mapping[str, object]) -> HomeToRun:
        ahead = self._ahead.pop(number, None)
        if self._worker and ahead and ahead.done() and not ahead.exception():
            home = ahead.result()
            self._worker.kill()  # it has made all the later ones
        else:
            home = self._generate(home_seed(self.seed, number), settings)
        return home._replace(seed=_seed_of(home.scenario, self.options, number))


def _generated(
    recipe: HomeRecipe,
    script: str | Path | None,
    kinds: Mapping[str, Any],
    seed: int,
    settings: Mapping[str, object],
) -> HomeToRun:
    home, file = home_of(recipe, seed), Path(SCENARIO_FILE)
    scenario, problems = load_draft(
        file, home.json_text, script, settings, kinds=kinds, strict=False
    )
    problems.raise_any()
    return HomeToRun(scenario, seed, facts_of(home))


class StoredHomes(HomeSource):
    """The homes of a corpus that another version generated, from the scenarios in its runs."""

    def __init__(self, options: CopiesOptions, folder: Path) -> None:
        self.corpus = dwellsim.open_corpus(folder)
        if missing := sorted({*range(options.copies)} - {*self.corpus.finished}):
            message = f"home {missing[0]} is not complete. Resume the corpus, or run fewer copies."
            raise InputError.at(str(folder), message)
        super().__init__(options, _GENERATED)

    def _load(self, number: int, settings: Mapping[str, object]) -> HomeToRun:
        scenario = self._loaded(run_folder(self.corpus.path, number), settings)
        facts = self.corpus.outcomes[number].facts
        return HomeToRun(scenario, _seed_of(scenario, self.options, number), facts)


def source_of(options: CopiesOptions) -> HomeSource:
    given, wishes = options.scenario, options.given_for_homes()
    if given == RANDOM and not Path(RANDOM).exists():
        check_options(options)
        duration = format_duration(DEFAULT_DURATION)
        recipe = HomeRecipe(version=dwellsim.__version__, duration=duration, options=wishes)
        return GeneratedHomes(options, recipe, options.seed or 0)
    if wishes:
        message = f"this is for generated homes. Give `{RANDOM}` in place of the scenario."
        raise InputError.at(
            mark(next(name for name in HomeOptions.fields() if name in wishes)), message
        )
    if isinstance(given, str | Path) and Path(given, CORPUS_FILE).is_file():
        return _corpus_source(options, Path(given))
    return ScenarioCopies(options)


def _corpus_source(options: CopiesOptions, folder: Path) -> HomeSource:
    manifest = read_jobs(CorpusManifest, folder)
    if options.copies > manifest.count:
        raise InputError.at(
            Option.COPIES,
            f"the corpus {folder} has only {counted(manifest.count, 'home')}. Run fewer, extend "
            f"it, or give `{RANDOM}` in its place.",
        )
    # To generate a home again is several times quicker than to read its stored scenario.
    if (manifest.version, manifest.fingerprint) == (dwellsim.__version__, generator_fingerprint()):
        return GeneratedHomes(options, manifest.recipe, manifest.seed)
    return StoredHomes(options, folder)


def _seed_of(scenario: Scenario, options: CopiesOptions, number: int) -> int:
    return scenario.spec.seed if options.seed is None else home_seed(options.seed, number)


def _check_self_contained(scenario: Scenario) -> None:
    if outside := [*scenario.spec.mqtt.outside, *outside_simulators(scenario)]:
        raise InputError.at(
            scenario.file,
            f"{outside[0]} runs outside the simulation, and can serve only one home. "
            f"Take it out of the scenario, or run one home (without {Option.COPIES}).",
        )
