"""The built-in routines, and the macros that they run."""

from functools import cache
from pathlib import Path

from dwellsim.core.specs import Duration, Spec
from dwellsim.core.textfiles.script_source import ScriptSource
from dwellsim.core.textfiles.yaml_reading import read_yaml
from dwellsim.people.spec import HouseholdRole, RoutineSpec

_LIBRARY = Path(__file__).with_name("library")
LIBRARY_FILE = "daily.ail (built in)"
ADULT_AGE = 18


class Persona(Spec):
    """A kind of person: what they are, and how their traits are drawn."""

    role: HouseholdRole = "resident"
    age: int | None = None
    #: Whether they come for the residents' sake, and so not while all of those are away.
    needs_a_host: bool = False
    #: The median walking speed indoors, in m/s.
    speed: float = 1.0
    #: The standard deviation of the trait `late`, in hours.
    spread: float = 0.0
    #: That of the trait `stays_out`.
    working_spread: float = 0.0
    #: The median of the trait `irregular`.
    irregular: Duration = 0
    #: By how many hours the mornings of Saturday and Sunday are later.
    weekend: float = 0.0
    #: The medians of those traits.
    up_at_night: float = 1.0
    restless: float = 1.0
    leaves_open: float = 1.0


class PersonaFile(RoutineSpec):
    """A built-in routine, with the kind of person who lives by it."""

    person: Persona = Persona()


def library_source() -> ScriptSource:
    return ScriptSource((_LIBRARY / "daily.ail").read_text(encoding="utf-8"), LIBRARY_FILE)


@cache
def personas() -> tuple[str, ...]:
    """Their names. A file whose name starts with _ only holds what several have in common."""
    return tuple(sorted(file.stem for file in (_LIBRARY / "personas").glob("[!_]*.yaml")))


@cache
def persona_file(name: str) -> PersonaFile:
    return PersonaFile.model_validate(library_data(f"personas/{name}.yaml"))


def library_data(file: str) -> dict[str, dict[str, object]]:
    data: dict[str, dict[str, object]] = read_yaml(
        (_LIBRARY / file).read_text(encoding="utf-8"), file
    ).data
    return data
