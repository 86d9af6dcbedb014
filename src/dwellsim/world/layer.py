"""The interface that each layer of a simulation implements."""

from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from dwellsim.core.errors import KeyPath
from dwellsim.core.plugins import KindCatalogue
from dwellsim.core.specs import Spec
from dwellsim.messages.rows import Rows
from dwellsim.messages.sharing import shared
from dwellsim.messages.tables import Table
from dwellsim.space import Footprint, Placer
from dwellsim.space.fixtures import Fixtures
from dwellsim.world.builder import WorldBuilder
from dwellsim.world.checking import CheckContext, Finding
from dwellsim.world.entities import BuildingEntities
from dwellsim.world.files import SavedScenario
from dwellsim.world.forms import LayerForms
from dwellsim.world.results import LayerResults

if TYPE_CHECKING:
    from dwellsim.world.handover import Handover

Sections = TypeVar("Sections", bound=Spec)
Models = TypeVar("Models")


@shared
class Layer(Generic[Sections, Models]):
    """One part of what is simulated, such as people or radios.

    An instance belongs to one scenario. It checks its own sections, and keeps the result. After
    that it does not change: the state of a run is in the models that `build` returns. Every method
    is optional. The methods are listed in the order in which they are called, and each is called
    for all layers before the next one is.
    """

    #: Its top-level keys in a scenario, as the fields of a Spec. Each needs a default.
    sections: ClassVar[type[Spec]] = Spec
    #: The tables that its models write: its own, or those of `dwellsim.messages.tables`.
    tables: ClassVar[Sequence[Table]] = ()
    #: How the studio's forms show its sections.
    forms: ClassVar[type[LayerForms]] = LayerForms
    #: How its part of a stored run is shown.
    results: ClassVar[type[LayerResults]] = LayerResults

    def __init__(self, spec: Sections) -> None:
        self.spec = spec

    @classmethod
    def catalogues(cls, plugins: list[ModuleType]) -> Mapping[str, KindCatalogue[Any]]:
        """The families of kinds that its entries choose from by `type`, such as "sensors"."""
        return {}

    # Checking. Report each problem to `context.problems`, and go on.

    def declare(self, context: CheckContext) -> None:
        """Add its agents and other names to `context.declared`. There is no plan yet."""

    def check_without_plan(self, context: CheckContext) -> None:
        """The plan is faulty, so no later method is called. Check what can still be checked."""

    def furnish(
        self, context: CheckContext, placer: Placer, fixtures: Fixtures
    ) -> Iterable[tuple[str, Footprint]]:
        """Put its things on the plan, and return those that may stand in people's way."""
        return ()

    def install(self, context: CheckContext) -> None:
        """Add the devices and places that others can name to `context.site` and `declared`."""

    def check(self, context: CheckContext) -> None:
        """Check its sections against the site and against what the layers have declared."""

    def find_impossible(self, context: CheckContext) -> Iterable[Finding]:
        """What it declares that can never happen. It is asked only if nothing else is wrong."""
        return ()

    def contents(self) -> Mapping[str, Sequence[str]]:
        """What `dwellsim check` lists, by label. By default, the names in each of its sections."""
        given = {key: getattr(self.spec, key) for key in self.sections.model_fields}
        return {key: list(entries) for key, entries in given.items() if isinstance(entries, dict)}

    def warnings(self, seed: int) -> Iterable[str]:
        """What `dwellsim check` warns of: it can run, but is probably not what was meant."""
        return ()

    # Running.

    def build(self, builder: WorldBuilder) -> Models | None:
        """Add its models to a new world, and return them. With None, it takes no part."""
        return None

    def save(self, saved: SavedScenario) -> None:
        """Mend its sections in the scenario as it is stored, if a plain dump would not do."""

    def describe(self) -> Mapping[str, Any]:
        """Its entries for run.json, which are known before the run."""
        return {}

    def add_entities(self, building: BuildingEntities) -> None:
        """Add its things and sensors in the building to the table `entities`."""

    def going_on(self, models: Models, now: int) -> Iterable[Rows]:
        """Its intervals that have begun and not ended, as if they ended now. Change nothing."""
        return ()

    def finish(self, models: Models, end: int) -> None:
        """The run is complete: hand over the last rows."""

    def totals(self, models: Models, end: int) -> Iterable[Rows]:
        """Its rows of the tables that sum up a complete run, such as `devices`."""
        return ()

    def overdue(self, models: Models) -> Iterable[KeyPath]:
        """The paths of its timed events that could have come by now, and have not."""
        return ()

    def summary(self, models: Models) -> Mapping[str, Any]:
        """Its entries for the run's summary so far, as a TypedDict of plain data.

        Where two layers give the same key, numbers are added and mappings are joined.
        """
        return {}

    # Editing a run while it goes on.

    def entry_of(self, person: str) -> KeyPath | None:
        """Where `moves` and `removed` are written in a scenario, if this is one of its people."""
        return None

    def is_away(self, models: Models, person: str) -> bool:
        """Whether this is one of its people who is outside, and whom it cannot put inside."""
        return False

    def carried_by_itself(self) -> tuple[type, ...]:
        """The classes whose state is not merged after an edit, since `carry_over` sees to it."""
        return ()

    def carry_over(self, models: Models, handover: "Handover") -> None:
        """Its models have been given the state of those before an edit. Mend what that leaves.

        Raise NeedsPast if the edit could have changed what they did so far.
        """
