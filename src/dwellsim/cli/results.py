"""The commands that query, export and report on a run, a batch or a corpus."""

import dwellsim
from dwellsim.cli.arguments import Given, command
from dwellsim.cli.opening import opened_results
from dwellsim.options.results import ExportOptions, QueryOptions, ReportOptions


@command(QueryOptions, arguments=2)
def query(given: Given) -> None:
    from dwellsim.cli.query_output import print_answer
    from dwellsim.commands.results import answering

    with answering(opened_results(given["folder"]), given["sql"]) as answer:
        if answer is not None:
            print_answer(answer)


@command(ExportOptions)
def export(given: Given) -> None:
    from dwellsim.cli.wording import print_aside
    from dwellsim.export import features, formats

    run, format = opened_results(given.pop("run")), given["format"].casefold()
    path = formats.export(run, **given)
    print(f"Wrote {path}" + ", a folder with a file for each run" * path.is_dir())
    if isinstance(run, dwellsim.Run):
        if beside := formats.incidents_file(run, format, path):
            print(f"Wrote {beside}")
        if format == "features" and (caveat := features.features_caveat(run)):
            print_aside(f"{run.path.name}: {caveat}")


@command(ReportOptions)
def report(given: Given) -> None:
    from dwellsim.cli.progress import progress_bar

    folder, out = given["folder"], given.get("out")
    with progress_bar():
        page = dwellsim.report(opened_results(folder), out, plugins=given.get("plugins", ()))
    print(f"Wrote {out or folder / page.name}")
