"""The options of `import` for a DXF drawing or a page of a PDF."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from dwellsim.core.errors import quoted, unknown
from dwellsim.options.kinds import ChoiceKind, CountKind, MappingKind, OptionKind
from dwellsim.options.model import CommandOptions

UNIT_NAMES = ("mm", "cm", "dm", "m", "in", "ft")
LAYER_ROLES = ("walls", "doors", "windows", "openings", "stairs", "furniture", "names", "none")
_INCHES = r"(?:(\d+)[ -])??(\d+)(?:\s*/\s*(\d+))?\s*(?:\"|''|\u201d|\u2033|in)"
_FEET = r"(\d+)\s*(?:'|\u2019|\u2032|ft)"
#: A scale as it is printed on a plan: 1:100, or 1/4" = 1'-0".
SCALE = re.compile(rf"(?<![\d.,:])1\s*:\s*(\d+(?:\.\d+)?)(?![\d:])|{_INCHES}\s*=\s*{_FEET}")
_LARGEST_RATIO = 5_000


def ratio_of(scale: re.Match[str]) -> float:
    """How many times larger the building is than its drawing; 0 if the scale makes no sense."""
    ratio, whole, above, below, feet = (float(part or 0) for part in scale.groups())
    inches = whole + above / (below or 1)
    ratio = ratio or (12 * feet / inches if inches else 0)
    return ratio if 1 <= ratio <= _LARGEST_RATIO else 0


class ScaleKind(OptionKind):
    """The scale of a print, which becomes text such as 1:100. A number N stands for 1:N."""

    def checked(self, value: Any) -> object:
        text = re.sub(r"^(1\s*/\s*)?(?=[\d.]+$)", "1:", str(value).strip())
        found = SCALE.match(text)
        if not (found and ratio_of(found) and re.fullmatch(r"[-\s0\"]*", text[found.end() :])):
            advice = f"give a scale from 1:1 to 1:{_LARGEST_RATIO}, such as 1:100 or 1/4in=1ft"
            raise ValueError(f"{advice}, not {quoted(text)}.")
        return f"1:{ratio_of(found):g}"


class LayersKind(MappingKind):
    """The role of each layer, by its name."""

    def checked(self, value: Any) -> object:
        super().checked(value)
        for role in value.values():
            if role not in LAYER_ROLES:
                raise ValueError(unknown("role", str(role), LAYER_ROLES))
        return dict(value)


DrawingUnit = Annotated[
    str | None,
    ChoiceKind(
        "For a DXF: mm, cm, dm, m, in or ft. By default, from the sizes of what is drawn.",
        "UNIT",
        UNIT_NAMES,
    ),
]
DrawingLayers = Annotated[
    Mapping[str, str] | None,
    LayersKind(
        f"For a DXF: what a layer holds ({', '.join(LAYER_ROLES)}). Its name may have a *.",
        "NAME=ROLE",
    ),
]
PageNumber = Annotated[int | None, CountKind("For a PDF: the page. By default 1.", 1, 100_000)]
PrintScale = Annotated[
    str | float | None,
    ScaleKind("For a PDF, or a DXF of a print: its scale. By default the one on the page.", "1:N"),
]


@dataclass(frozen=True, kw_only=True)
class DrawingOptions(CommandOptions):
    """How a DXF drawing or a PDF is to be read."""

    unit: DrawingUnit = None
    layers: DrawingLayers = None
    page: PageNumber = None
    scale: PrintScale = None

    def given(self) -> list[str]:
        return [name for name in self.fields() if getattr(self, name)]

    def ratio(self) -> float:
        return float(str(self.scale or "1:1").partition(":")[2])
