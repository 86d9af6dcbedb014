"""The options for checking, starting and importing scenarios, and for the studio."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option, mark
from dwellsim.options.drawings import DrawingLayers, DrawingUnit, PageNumber, PrintScale
from dwellsim.options.homes import HomeOptions
from dwellsim.options.kinds import (
    CountKind,
    ListKind,
    OptionKind,
    PathKind,
    SeedKind,
    SwitchKind,
    TextKind,
    ZoneKind,
)
from dwellsim.options.model import CommandOptions
from dwellsim.options.shared import (
    DateOrder,
    LogZone,
    PluginFiles,
    ScenarioArgument,
    ScriptFile,
    Settings,
)


@dataclass(frozen=True)
class CheckOptions(CommandOptions):
    """The options of `check`."""

    scenario: ScenarioArgument
    _: KW_ONLY
    script: ScriptFile = None
    settings: Settings = None
    plugins: PluginFiles = ()
    picture: Annotated[
        str | Path | None, PathKind("Draw the plan in a new .png, .svg or .pdf too.", "FILE")
    ] = None


@dataclass(frozen=True)
class NewOptions(HomeOptions):
    """The options of `new`."""

    example: Annotated[
        str | None, TextKind("The example to copy. By default starter.", "EXAMPLE")
    ] = None
    _: KW_ONLY
    out: Annotated[
        str | Path | None, PathKind("Where to put it. By default a folder of its name.", "DIR")
    ] = None
    random: Annotated[bool, SwitchKind("Generate a home, in place of an example.")] = False
    seed: Annotated[int | None, SeedKind("Which random home. By default a new one each time.")] = (
        None
    )
    timezone: Annotated[
        str | None, ZoneKind("The random home's time zone. By default its city's.", "ZONE")
    ] = None

    def check_together(self) -> None:
        if self.random and self.example:
            raise InputError.at(Option.RANDOM, "give this or an example, not both.")
        for name in () if self.random else ("seed", "timezone", *HomeOptions.fields()):
            if getattr(self, name) != self.fields()[name].default:
                advice = f"this is only for a generated home ({Option.RANDOM})."
                raise InputError.at(mark(name), advice)


@dataclass(frozen=True)
class ImportOptions(CommandOptions):
    """The options of `import`."""

    files: Annotated[
        Iterable[str | Path],
        ListKind(
            PathKind(
                "A plan as IFC, DXF, PDF or .sh3d; Linac's files; GBFS, GTFS or GeoJSON; "
                "or a log with its labels, keys and tables, or their folder.",
                "FILE...",
            )
        ),
    ]
    out: Annotated[str | Path, PathKind("The new .yaml file, or a new folder.", "PATH")]
    _: KW_ONLY
    plan: Annotated[
        str | Path | None, OptionKind("For a home's log: its plan and sensors.", "SCENARIO")
    ] = None
    date_order: DateOrder = None
    timezone: LogZone = None
    unit: DrawingUnit = None
    layers: DrawingLayers = None
    page: PageNumber = None
    scale: PrintScale = None
    plugins: PluginFiles = ()


@dataclass(frozen=True, kw_only=True)
class SchemaOptions(CommandOptions):
    """The options of `schema`."""

    plugins: PluginFiles = ()
    xml: Annotated[
        str | Path | None, PathKind("Write the XSDs of a collection to this new folder.", "DIR")
    ] = None


@dataclass(frozen=True)
class ServeOptions(CommandOptions):
    """The options of `serve`."""

    workspace: Annotated[
        str | Path, PathKind("Where scenarios and runs are kept. By default here.", "DIR")
    ] = Path()
    _: KW_ONLY
    port: Annotated[int, CountKind("The port; 0 takes a free one.", 0, 65_535)] = 8642
    host: Annotated[
        str, TextKind("Where to listen. Any address but loopback needs a token.", "ADDRESS")
    ] = "127.0.0.1"
    allow: Annotated[
        Iterable[str],
        ListKind(TextKind("A broker or outside simulator that runs may connect to.", "HOST:PORT")),
    ] = ()
    plugins: PluginFiles = ()
    browser: Annotated[bool, SwitchKind("Whether the page is opened in a browser.")] = True
