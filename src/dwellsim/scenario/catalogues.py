"""Gathers the layers and the kinds that a scenario may use, from us and from plug-ins."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from dwellsim.core.errors import InputError, quoted
from dwellsim.core.plugins import KindCatalogue, load_files
from dwellsim.messages.tables import ROUTES, TABLES, TOTALS
from dwellsim.scenario.layers import LAYERS, LayerClass, installed_layers, layers_in, sections_of
from dwellsim.scenario.spec import spec_class


class Catalogues(dict[str, Any]):
    """The "layers", and each family of kinds by name: the context for checking a scenario.

    A family's kinds are imported when it is first looked up.
    """

    def __missing__(self, name: str) -> KindCatalogue[Any]:
        for layer in sorted(LAYERS, key=lambda each: name not in each.sections.model_fields):
            if name in (families := layer.catalogues([])):
                self.update(families)
                return families[name]
        raise KeyError(name)


def catalogues(plugins: Iterable[str | Path], whole: bool = False) -> Catalogues:
    """Ours, and those of the plug-in files. If `whole`, all families are there from the start."""
    modules = load_files(plugins)
    layers = [*LAYERS, *(layer for module in modules for layer in layers_in(module))]
    asked = layers if modules or whole else ()
    families = {name: each for layer in asked for name, each in layer.catalogues(modules).items()}
    for module in modules:
        if not (layers_in(module) or any(each.has_kind_from(module) for each in families.values())):
            raise InputError.at(
                str(module.__file__),
                "this plug-in defines no kind of sensor, model or simulator. Subclass "
                "PassiveSensor, PeriodicSensor or ActiveSensor from dwellsim.sensors and give "
                "the class `properties`; or Device from dwellsim.devices; or SimulatorSpec from "
                "dwellsim.simulators; or MovementModel or ReadingModel from dwellsim.fleet; "
                "or RadioStandard from dwellsim.radio; or Layer from dwellsim.world.layer.",
            )
    return Catalogues(families, layers=layers)


def layers_for(kinds: Mapping[str, Any], keys: Collection[str] | None) -> tuple[LayerClass, ...]:
    """The layers of a scenario with these top-level keys; with None, all that there are.

    Installed packages are imported only for a key that no other layer has.
    """
    layers: list[LayerClass] = kinds["layers"]
    others = None if keys is None else set(keys) - set(spec_class(LAYERS).known_keys())
    if others is None or others - sections_of(layers):
        layers = [*layers, *(each for each in installed_layers(others) if each not in layers)]
    _refuse_clashes(layers)
    return tuple(layers)


def _refuse_clashes(layers: Iterable[LayerClass]) -> None:
    keys = set(spec_class(()).known_keys())
    # A plug-in from before these keeps its table of such a name, in place of ours.
    tables = {name: table for name, table in TABLES.items() if table not in (*TOTALS, ROUTES)}
    for layer in layers:
        for key, field in layer.sections.model_fields.items():
            if key in keys:
                message = f"its section {quoted(key)} belongs to another layer. Rename it."
                raise InputError.at(layer.__name__, message)
            if field.is_required():
                message = f"its section {quoted(key)} needs a default, for scenarios without it."
                raise InputError.at(layer.__name__, message)
            keys.add(key)
        for table in layer.tables:
            if tables.setdefault(table.name, table) is not table or table.name == "runs":
                message = f"there is a table named {quoted(table.name)} already. Rename it."
                raise InputError.at(layer.__name__, message)
