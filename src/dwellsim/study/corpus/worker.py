"""Generates a corpus's homes in a worker process, and runs them."""

import hashlib
from pathlib import Path
from typing import Any

from dwellsim.core.specs import parse_duration
from dwellsim.engine.running import run
from dwellsim.examples import SCENARIO_FILE
from dwellsim.homes import GeneratedHome, generate_home
from dwellsim.options.homes import HomeOptions
from dwellsim.scenario.catalogues import catalogues
from dwellsim.scenario.loading import load_draft
from dwellsim.study.batch.records import BatchJob, RunOutcome
from dwellsim.study.batch.worker import RunMaker
from dwellsim.study.corpus.folder import FACTS
from dwellsim.study.corpus.records import TIMEZONE, HomeRecipe

_PACKAGE = Path(__file__).parents[2]


class HomeMaker(RunMaker):
    """The maker of a corpus's runs. Each job's seed gives a home of its own."""

    def __init__(self, recipe: HomeRecipe, folder: Path) -> None:
        super().__init__(folder, [SCENARIO_FILE])
        self.recipe, self.kinds = recipe, catalogues([])

    def make(self, job: BatchJob, out: Path) -> RunOutcome:
        home, duration = home_of(self.recipe, job.seed), self.recipe.duration
        file = self.folder / SCENARIO_FILE
        scenario, problems = load_draft(file, home.json_text, kinds=self.kinds, strict=False)
        problems.raise_any()
        made = run(scenario, duration=duration, out=out)
        return RunOutcome(complete=True, facts=facts_of(home), parts=made.info["parts"])


def facts_of(home: GeneratedHome) -> dict[str, Any]:
    return {name: getattr(home, name) for name in FACTS.names}


def generator_fingerprint() -> str:
    """The SHA-256 of the files that decide what a seed's home is, and how its people live."""
    files = [*_PACKAGE.glob("homes/*.py"), *_PACKAGE.glob("people/library/**/*.*")]
    texts = sorted(file.read_text(encoding="utf-8") for file in files)
    return hashlib.sha256("".join(texts).encode()).hexdigest()


def home_of(recipe: HomeRecipe, seed: int) -> GeneratedHome:
    options, length = HomeOptions(**recipe.options), parse_duration(recipe.duration)
    return generate_home(seed, options, length, timezone=TIMEZONE)
