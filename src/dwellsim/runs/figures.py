"""The figures by which two runs are compared at a glance."""

from dwellsim.runs import Run
from dwellsim.runs.layers import layers_of


def figures(run: Run) -> dict[str, float]:
    found: list[tuple[str, float | None]] = [("Readings", run.summary.get("readings") or None)]
    for layer in layers_of(run):
        found += layer.results(run).figures()
    for table in ("activities", "incidents", "signals"):
        found.append((table.capitalize(), run.summary.get("rows", {}).get(table) or None))
    return {label: value for label, value in found if value is not None}
