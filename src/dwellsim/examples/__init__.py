"""The bundled scenarios: a folder each."""

from pathlib import Path

SCENARIO_FILE = "scenario.yaml"


def examples() -> dict[str, Path]:
    files = sorted(Path(__file__).parent.glob(f"*/{SCENARIO_FILE}"))
    return {file.parent.name: file.parent for file in files}
