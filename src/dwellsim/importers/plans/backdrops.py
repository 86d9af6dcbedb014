"""Pictures of a drawing, to scale, over which the studio lets people trace."""

from pathlib import Path
from typing import NamedTuple

from dwellsim.core.textfiles.names import safe_name
from dwellsim.importers.plans.draft import Entry, PlanDraft, on_floor, slug
from dwellsim.importers.plans.shapes import metres, xy
from dwellsim.scenario.saving import plan_text

#: The longer side of a picture. Every browser can draw an image of this size.
MOST_PIXELS = 4_096
TRACE_IT = "Open the scenario in the studio (dwellsim serve), and draw the rooms over it."


class Backdrop(NamedTuple):
    """A PNG image, with its upper left corner and its size on the plan in centimetres."""

    png: bytes
    corner: complex
    size: complex
    floor: int = 0


def add_backdrops(backdrops: list[Backdrop], stem: str, draft: PlanDraft) -> dict[str, bytes]:
    """Enter them in the draft. Returns their files, whose names start with `stem`."""
    files, entries = {}, dict[str, Entry]()
    for png, corner, size, floor in backdrops:
        name = f"backdrop_{floor}".replace("-", "b") if floor else "backdrop"
        file = f"{safe_name(stem)}-{name.replace('_', '-')}.png"
        rect = [*map(metres, (corner.real, corner.imag, size.real, size.imag))]
        files[file], entries[name] = png, {"file": file, "rect": rect} | on_floor(floor)
    draft.parts["pictures"] = entries
    return files


def backdrop_scenario(file: Path, draft: PlanDraft, notes: list[str]) -> str:
    """The text of a scenario that has nothing but backdrops."""
    comments = "".join(f"# {note}\n" for note in notes)
    return comments + plan_text(slug(file.stem) or "home", draft.data(), {})


def size_in_words(size: complex) -> str:
    return " by ".join(f"{side / 100:,.{1 if side >= 100 else 3}f}" for side in xy(size)) + " m"
