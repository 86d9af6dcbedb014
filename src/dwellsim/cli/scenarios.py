"""The commands that check, start and import scenarios, and open the studio."""

import json

import dwellsim
from dwellsim.cli.arguments import Given, command
from dwellsim.core.textfiles.drafts import STANDARD_OUTPUT, naming_errors
from dwellsim.options.scenarios import (
    CheckOptions,
    ImportOptions,
    NewOptions,
    SchemaOptions,
    ServeOptions,
)


@command(CheckOptions)
def check(given: Given) -> None:
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_plan, print_scenario
    from dwellsim.commands.scenarios import DraftError

    picture = given.get("picture")
    try:
        with progress_bar():
            scenario = dwellsim.check(**given)
    except DraftError as error:
        print_plan(error.draft, picture)  # it often shows what is wrong
        raise
    print_plan(scenario, picture)
    print_scenario(scenario, picture)


@command(NewOptions)
def new(given: Given) -> None:
    from dwellsim.cli.summaries import print_written

    print_written(dwellsim.new(**given))


def examples() -> None:
    from dwellsim.cli.summaries import print_examples

    print_examples(dwellsim.list_examples())


@command(ImportOptions)
def import_(given: Given) -> None:
    from dwellsim.cli.progress import progress_bar
    from dwellsim.cli.summaries import print_run, print_written

    with progress_bar():
        made = dwellsim.import_(**given)
    if isinstance(made, dwellsim.Run):
        print_run(made)
    else:
        print_written(*made)


@command(SchemaOptions, arguments=0)
def schema(given: Given) -> None:
    found = dwellsim.schema(**given)
    with naming_errors(STANDARD_OUTPUT):
        print(f"Wrote {given['xml']}" if "xml" in given else json.dumps(found, indent=1))


@command(ServeOptions)
def serve(given: Given) -> None:
    dwellsim.serve(**given)
