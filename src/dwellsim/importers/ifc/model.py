"""What is taken from an IFC file, as plain data; and the process that takes it."""

import json
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from dwellsim.core.errors import InputError
from dwellsim.importers.ifc.archive import EXPORT_AGAIN, unpack

#: For each triangle, x, y and z of its three corners.
Triangles = NDArray[np.float64]
#: A doorway is an opening in a wall that nothing fills. A cover is a slab or a roof.
Family = Literal[
    "space",
    "wall",
    "curtain",
    "column",
    "door",
    "window",
    "doorway",
    "stairs",
    "cover",
    "object",
    "lift",
]
_SECONDS, _SECONDS_A_MB = 120, 10


@dataclass
class IfcElement:
    """A part of the building, with its shape in the project's coordinates, in metres."""

    family: Family
    #: What it is called, the most telling first. A space has its long name, and then its number.
    names: list[str]
    #: Each material, with its thickness in metres; 0 if it is no layer.
    layers: list[tuple[str, float]] = field(default_factory=list)
    #: What the file says of a space.
    external: bool = False
    stated_areas_m2: list[float] = field(default_factory=list)
    triangles: Triangles = field(default_factory=lambda: np.empty((0, 3, 3)))

    @property
    def bottom(self) -> float:
        return float(self.triangles[..., 2].min())

    @property
    def top(self) -> float:
        return float(self.triangles[..., 2].max())


@dataclass
class IfcModel:
    """The parts of an IFC file that a plan is made of."""

    elements: list[IfcElement]
    #: The name and elevation of each storey.
    storeys: list[tuple[str, float]]
    #: Degrees clockwise from the project's y axis.
    north: float
    #: Latitude and longitude.
    site: tuple[float, float] | None
    #: The length unit that the file declares.
    unit_m: float
    #: The family and name of each element whose shape is missing or could not be worked out.
    shapeless: list[tuple[str, str]]
    #: How many faults the parser found and passed over.
    faults: int = 0

    def of(self, *families: Family) -> list[IfcElement]:
        return [element for element in self.elements if element.family in families]

    def save(self, folder: Path) -> None:
        shapes = [element.triangles for element in self.elements]
        np.save(folder / "triangles.npy", np.concatenate([np.empty((0, 3, 3)), *shapes]))
        data = asdict(self)
        for element in data["elements"]:
            element["triangles"] = len(element["triangles"])
        (folder / "model.json").write_text(json.dumps(data), encoding="ascii")

    @classmethod
    def load(cls, folder: Path) -> "IfcModel":
        data = json.loads((folder / "model.json").read_text(encoding="ascii"))
        ends = np.cumsum([element["triangles"] for element in data["elements"]], dtype=np.int64)
        shapes = np.split(np.load(folder / "triangles.npy"), ends)
        pairs = zip(data["elements"], shapes, strict=False)
        return cls(**data | {"elements": [IfcElement(**e | {"triangles": s}) for e, s in pairs]})


def read_model(file: Path) -> IfcModel:
    """A process of its own reads it, since a damaged file can crash or hang IfcOpenShell."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        unpack(file, folder / "model.ifc")
        seconds = _SECONDS + _SECONDS_A_MB * (folder / "model.ifc").stat().st_size // 1_000_000
        # -P keeps the working folder off the path, so no file beside the model is run.
        command = [sys.executable, "-P", "-m", "dwellsim.importers.ifc.reading", name]
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False
            )
        except subprocess.TimeoutExpired:
            message = f"its shapes could not be worked out in {seconds:,} s. {EXPORT_AGAIN}"
            raise InputError.at(str(file), message) from None
        if done.returncode:
            if b"ImportError" in done.stderr or b"MemoryError" in done.stderr:
                last = done.stderr.decode(errors="replace").strip().splitlines()[-1]
                raise InputError.at(str(file), f"IfcOpenShell could not do its work: {last}")
            said = folder / "fault.txt"
            fault = said.read_text(encoding="utf-8") if said.exists() else "this model is damaged."
            raise InputError.at(str(file), f"{fault} {EXPORT_AGAIN}")
        return IfcModel.load(folder)
