"""The commands that make a run a test collection for search engines."""

import json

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
    from dwellsim.retrieval.baselines import ENGINES

    run, out = opened_run(given.pop("run")), given["out"]
    found = dwellsim.topics(run, **given, on_progress=print_aside)
    moments = [each["label"] for each in found["moments"]]
    when = moments[0] if len(moments) == 1 else f"{len(moments)} moments, up to {moments[-1]}"
    splits = ", ".join(f"{count:,} {split}" for split, count in found["splits"].items())
    print(f"Wrote {out} as of {when}: {found['documents']:,} documents; topics: {splits}")
    if found["unanswerable"]:
        names = ", ".join(found["unanswerable"])
        print(f"These topics have no relevant document, and are not scored: {names}")
    if "baselines" in found:
        print(f"{'engine':<22}{'crawl age':<11}{'nDCG@10':<9}{'95% interval':<16}R@100")
        for row in found["baselines"]:
            name = f"{row['engine']} ({ENGINES[row['engine']]})"
            between = f"{row['nDCG@10_low']:.3f} to {row['nDCG@10_high']:.3f}"
            age = f"{row['crawl_delay_s']:,} s"
            print(f"{name:<22}{age:<11}{row['nDCG@10']:<9.3f}{between:<16}{row['R@100']:.3f}")
    print(f"Its data card is {out / 'README.md'}")
    print("Next:", command_line("dwellsim", "score", out, out / "runs" / "ideal.trec"))


@command(ScoreOptions, arguments=2, extra=[switch("as_json", "Print the scores as JSON.")])
def score(given: Given) -> None:
    scores = dwellsim.score(**{key: each for key, each in given.items() if key != "as_json"})
    lines = (f"{measure}\t{value:.4f}" for measure, value in scores.items())
    print(json.dumps(scores) if "as_json" in given else "\n".join(lines))
