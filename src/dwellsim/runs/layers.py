"""Finds the layers of a stored run, which know how to show their parts of it."""

from collections.abc import Iterable
from pathlib import Path

from dwellsim.core.plugins import load_files
from dwellsim.runs.folder import Run
from dwellsim.scenario.layers import LAYERS, LayerClass, installed_layers, layers_in


def layers_of(run: Run, plugins: Iterable[str | Path] = ()) -> list[LayerClass]:
    """Ours, and the others that it was made with, as far as they are at hand."""
    known = [*run.layers, *(layer for file in load_files(plugins) for layer in layers_in(file))]
    by_name, wanted = {layer.__name__: layer for layer in known}, run.info.get("layers", {})
    if not by_name.keys() >= wanted.keys():
        by_name = {layer.__name__: layer for layer in installed_layers()} | by_name
    return [*LAYERS, *(by_name[name] for name in wanted if name in by_name)]
