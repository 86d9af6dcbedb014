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
    from dwellsim.export import formats

    run = opened_results(given.pop("run"))
    path = formats.export(run, **given)
    print(f"Wrote {path}" + ", a folder with a file for each run" * path.is_dir())
    if isinstance(run, dwellsim.Run) and (
        beside := formats.incidents_file(run, given["format"], path)
    ):
        print(f"Wrote {beside}")


@command(ReportOptions)
def report(given: Given) -> None:
    from dwellsim.cli.progress import progress_bar

    folder, out = given["folder"], given.get("out")
    with progress_bar():
        page = dwellsim.report(opened_results(folder), out, plugins=given.get("plugins", ()))
    print(f"Wrote {out or folder / page.name}")
