"""The jobs behind the studio's routes, each of which is done in a worker process."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import dwellsim
from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.textfiles import read_text
from dwellsim.export import formats
from dwellsim.options.homes import HomeOptions
from dwellsim.runs import Run
from dwellsim.runs.metrics import add_metric_faults
from dwellsim.scenario.checked import Scenario
from dwellsim.scenario.loading import load_draft
from dwellsim.scenario.unused_scripts import check_unused
from dwellsim.server.refusals import problems_in
from dwellsim.server.views.sketch import sketch
from dwellsim.study.findings import Findings
from dwellsim.study.opening import open_results, open_run_set


def check(
    file: Path,
    text: str | None,
    settings: Mapping[str, object],
    covering: Sequence[str],
    plugins: Sequence[Path],
    scripts: Sequence[Path] = (),
) -> str:
    """As JSON: the problems, those of `scripts` too, warnings, and a sketch of what is sound."""
    scenario: Scenario | None
    try:
        text = read_text(file) if text is None else text.lstrip("\ufeff").replace("\r\n", "\n")
        scenario, problems = load_draft(file, text, None, settings, plugins)
        if scenario.spec.metrics:
            add_metric_faults(scenario, problems)
        found, drawn = problems.error().marked_problems, sketch(scenario, covering)
    except InputError as error:
        scenario, found, drawn = None, error.marked_problems, None
    found = list(dict.fromkeys([*found, *check_unused(scripts, scenario)]))[: limits.PROBLEMS]
    details = [problem.model_dump() for problem in problems_in(found)]
    warnings = scenario.warnings() if scenario and not found else []
    return json.dumps({"problems": details, "warnings": warnings, "sketch": drawn})


def report_run_set(folder: Path) -> None:
    open_run_set(folder).report()


def likeness(first: Run, second: Run) -> Findings:
    from dwellsim.study.compare.comparing import compare

    return compare(first, second)


def download(
    source: Run | Path,
    format: str,
    name: str,
    options: Mapping[str, Any],
    plugins: Sequence[Path],
    out: Path,
) -> None:
    """`name` is that of the download. An export that is a folder is zipped."""
    results = open_results(source)
    if format == "report":
        dwellsim.report(results, out, plugins)
    elif format == "incidents" and isinstance(results, Run):
        formats.export_incidents(results, out)
    elif format == "folder":
        zipped(results.path, out)
    elif format == "topics" and isinstance(results, Run):
        folder = out.with_name(name.removesuffix(".zip"))
        dwellsim.topics(results, folder, baselines=True, **options)
        zipped(folder, out)
    else:
        made = results.export(format, out.with_name(name.removesuffix(".zip")), **options)
        if made.is_dir():
            zipped(made, out)
        else:
            made.rename(out)


def random_home(seed: int, options: HomeOptions) -> str:
    """The text of its scenario."""
    from dwellsim.homes import check_options, generate_home

    check_options(options)
    return generate_home(seed, options).text


def zipped(folder: Path, out: Path) -> None:
    from zipfile import ZipFile

    with ZipFile(out, "w") as archive:
        for file in sorted(folder.rglob("[!.]*")):
            if file.is_file() and not file.is_symlink():
                archive.write(file, file.relative_to(folder.parent))
