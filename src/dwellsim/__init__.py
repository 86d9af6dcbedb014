"""dwellsim simulates people, sensors and devices in a building, on one clock.

Each command has a function of its name here. The exceptions are `import_`, `list_examples`,
`make_homes` and `Run.export`; and `run --copies` is `run_copies`. The names load on first use, so
that `dwellsim.devs` can be imported alone, on a board too.
"""

__version__ = "0.1.0"
__all__ = [
    "Batch",
    "Copies",
    "Corpus",
    "ExpectationError",
    "Http",
    "InputError",
    "LiveRun",
    "Mqtt",
    "ProgramClock",
    "Run",
    "RunError",
    "Scenario",
    "Steering",
    "batch",
    "check",
    "collection",
    "compare",
    "deploy",
    "episode",
    "forecast",
    "import_",
    "learn",
    "list_examples",
    "load",
    "make_homes",
    "new",
    "open_batch",
    "open_copies",
    "open_corpus",
    "open_run",
    "place",
    "query",
    "replay",
    "report",
    "run",
    "run_copies",
    "schema",
    "score",
    "serve",
    "start",
    "topics",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dwellsim.commands.results import query, report
    from dwellsim.commands.scenarios import check, list_examples, schema
    from dwellsim.commands.starting import new
    from dwellsim.core.errors import InputError, RunError
    from dwellsim.engine.expectations import ExpectationError
    from dwellsim.engine.live_run import LiveRun
    from dwellsim.engine.running import run, start
    from dwellsim.engine.steering import Steering
    from dwellsim.importers.any_file import import_
    from dwellsim.live.deploying import deploy
    from dwellsim.live.link import Mqtt
    from dwellsim.live.replaying import replay
    from dwellsim.live.wot.server import Http
    from dwellsim.retrieval.benchmark import write_topics as topics
    from dwellsim.retrieval.scoring import score
    from dwellsim.retrieval.tree import collection
    from dwellsim.runs import Run, open_run
    from dwellsim.scenario import Scenario, load
    from dwellsim.server.serving import serve
    from dwellsim.study.batch.folder import Batch, open_batch
    from dwellsim.study.batch.running import batch
    from dwellsim.study.compare import compare
    from dwellsim.study.copies.folder import Copies, open_copies
    from dwellsim.study.copies.running import run_copies
    from dwellsim.study.corpus.folder import Corpus, open_corpus
    from dwellsim.study.corpus.running import make_homes
    from dwellsim.study.episodes import write_episode as episode
    from dwellsim.study.forecast import forecast
    from dwellsim.study.learn import learn
    from dwellsim.study.place import place
    from dwellsim.testing.program_clock import ProgramClock

# No name here may be that of a subpackage, since importing one sets the attribute of its name.
_HOMES = {
    "Batch": "study.batch.folder.Batch",
    "Copies": "study.copies.folder.Copies",
    "Corpus": "study.corpus.folder.Corpus",
    "ExpectationError": "engine.expectations.ExpectationError",
    "Http": "live.wot.server.Http",
    "InputError": "core.errors.InputError",
    "LiveRun": "engine.live_run.LiveRun",
    "Mqtt": "live.link.Mqtt",
    "ProgramClock": "testing.program_clock.ProgramClock",
    "Run": "runs.Run",
    "RunError": "core.errors.RunError",
    "Scenario": "scenario.Scenario",
    "Steering": "engine.steering.Steering",
    "batch": "study.batch.running.batch",
    "check": "commands.scenarios.check",
    "collection": "retrieval.tree.collection",
    "compare": "study.compare.compare",
    "deploy": "live.deploying.deploy",
    "episode": "study.episodes.write_episode",
    "forecast": "study.forecast.forecast",
    "import_": "importers.any_file.import_",
    "learn": "study.learn.learn",
    "list_examples": "commands.scenarios.list_examples",
    "load": "scenario.load",
    "new": "commands.starting.new",
    "make_homes": "study.corpus.running.make_homes",
    "open_batch": "study.batch.folder.open_batch",
    "open_copies": "study.copies.folder.open_copies",
    "open_corpus": "study.corpus.folder.open_corpus",
    "open_run": "runs.open_run",
    "place": "study.place.place",
    "query": "commands.results.query",
    "replay": "live.replaying.replay",
    "report": "commands.results.report",
    "run": "engine.running.run",
    "run_copies": "study.copies.running.run_copies",
    "schema": "commands.scenarios.schema",
    "score": "retrieval.scoring.score",
    "serve": "server.serving.serve",
    "start": "engine.running.start",
    "topics": "retrieval.benchmark.write_topics",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'dwellsim' has no attribute '{name}'")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(__import__(f"dwellsim.{module}", None, None, [attribute]), attribute)


def __dir__() -> list[str]:
    return __all__ + ["__version__"]  # noqa: RUF005 (MicroPython cannot unpack in a list)
