"""Says what each layer holds: as the user chose, or else as its name suggests."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

from dwellsim.core.errors import InputError, unknown
from dwellsim.core.options import Option
from dwellsim.importers.dxf.reading import DxfFile
from dwellsim.importers.dxf.sheet import Stroke
from dwellsim.importers.dxf.words import block_role, layer_role, own_name


class LayerRoles:
    """The role of each layer of a drawing. It is None where nothing is known."""

    def __init__(self, drawing: DxfFile, chosen: Mapping[str, str]) -> None:
        used = {part.layer for parts in drawing.sheet for part in parts}
        self.roles = {
            layer: "none" if layer in drawing.hidden_layers else layer_role(layer)
            for layer in sorted(used, key=lambda layer: (own_name(layer).casefold(), layer))
        }
        self.chosen: set[str] = set()
        # A layer's own name counts for more than a pattern, in whichever order they are given.
        for wanted in sorted(chosen, key=lambda wanted: "*" not in wanted):
            layers = [layer for layer in self.roles if _matches(layer, wanted)]
            if not layers:
                names = [own_name(layer) for layer in self.roles]
                raise InputError.at(Option.LAYERS, unknown("layer", wanted, names))
            self.roles |= dict.fromkeys(layers, chosen[wanted])
            self.chosen.update(layers)

    def of(self, stroke: Stroke) -> str | None:
        """A block that is named as a door, a window or furniture is one on any layer in use."""
        role = self.roles[stroke.layer]
        if role == "none" or not stroke.block:
            return role
        named = block_role(stroke.block.name)
        on_openings = role in ("doors", "windows", "openings")
        return (
            role if named is None or (on_openings and named in ("furniture", "openings")) else named
        )

    def having(self, *roles: str | None) -> list[str]:
        return [layer for layer, role in self.roles.items() if role in roles]


def _matches(layer: str, wanted: str) -> bool:
    pattern = wanted.casefold().replace("[", "[[]")
    return any(fnmatchcase(name.casefold(), pattern) for name in (layer, own_name(layer)))
