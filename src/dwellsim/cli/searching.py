"""The commands that make a run a test collection for search engines."""

import json
from datetime import datetime

import dwellsim
from dwellsim.cli.arguments import Given, command, switch
from dwellsim.cli.opening import opened_run
from dwellsim.cli.wording import command_line, print_aside
from dwellsim.options.results import (
    CollectionOptions,
    ScoreOptions,
    TopicsOptions,
)


@command(CollectionOptions)
def collection(given: Given) -> None:
    folder, out = given.pop("run"), given["out"]
    made = dwellsim.collection(folder if "follow" in given else opened_run(folder), **given)
    if isinstance(made, dwellsim.Run):
        print(made.caveat() or f"The run is complete, and {out} is as it stood at the end.")
    else:
        print(
            f"Wrote {out}: {made.files:,} files in {made.folders:,} folders, "
            f"{made.bytes / 1e6:.1f} MB"
        )


@command(TopicsOptions)
def topics(given: Given) -> None:
    run, out = opened_run(given.pop("run")), given["out"]
    found = dwellsim.topics(run, **given, on_progress=print_aside)
    local = datetime.fromisoformat(found["time"]).astimezone(run.start.tzinfo)
    print(
        f"Wrote {out} as of {local:%Y-%m-%d %X}: "
        f"topics {found['topics']:,}, documents {found['documents']:,}"
    )
    if found["unanswerable"]:
        print(f"Nothing is relevant to {', '.join(found['unanswerable'])}, which are not scored.")
    if "baselines" in given:
        keys = "engine", "crawl_delay_s", "index_s", "query_ms", "nDCG@10", "P@10", "R@100"
        for row in (dict(zip(keys, keys, strict=True)), *found["baselines"]):
            print("".join(f"{row[key]:<15}" for key in keys).rstrip())
    print("Next:", command_line("dwellsim", "score", out, out / "runs" / "ideal.trec"))


@command(ScoreOptions, arguments=2, extra=[switch("as_json", "Print the scores as JSON.")])
def score(given: Given) -> None:
    scores = dwellsim.score(given["folder"], given["ranking"])
    lines = (f"{measure}\t{value:.4f}" for measure, value in scores.items())
    print(json.dumps(scores) if "as_json" in given else "\n".join(lines))
