"""The commands that make a run a test collection for search engines."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dwellsim.cli import options
from dwellsim.cli.wording import command_line
from dwellsim.core.errors import InputError

At = Annotated[
    str | None, Option(metavar="TIME", help="Such as 12h, or a date and time; by default the end.")
]
Out = Annotated[Path, Option(metavar="DIR", help="The new folder.")]


def collection(
    folder: options.RunArgument,
    out: Out,
    at: At = None,
    history: Annotated[
        int, Option(metavar="N", help="The events and observations in a document; by default 10.")
    ] = 10,
    follow: Annotated[
        bool, Option("--follow", help="Keep it up to date with a run that is going on.")
    ] = False,
) -> None:
    """Write a run's entities as a tree of XML documents."""
    from dwellsim.retrieval import tree

    if follow and at is not None:
        raise InputError.at("--at", "--follow keeps up with the run, and takes no time of its own.")
    if follow:
        run = tree.follow(folder, out, history)
        print(run.caveat() or f"The run is complete, and {out} is as it stood at the end.")
    else:
        size = tree.write_collection(options.opened(folder), out, at, history)
        print(
            f"Wrote {out}: {size.files:,} files in {size.folders:,} folders, "
            f"{size.bytes / 1e6:.1f} MB"
        )


def topics(
    folder: options.RunArgument,
    out: Out,
    at: At = None,
    count: Annotated[int, Option(metavar="N", help="How many to make up; by default 50.")] = 50,
    seed: Annotated[int, Option(metavar="N", help="Of the made-up topics.")] = 0,
    own: Annotated[
        Path | None, Option("--topics", metavar="FILE", help="Your own, in place of made-up ones.")
    ] = None,
    baselines: Annotated[
        bool, Option("--baselines", help="Compare two engines on them, as their index goes stale.")
    ] = False,
) -> None:
    """Write topics, judgements and a corpus for one moment of a run."""
    from dwellsim.retrieval.benchmark import write_topics

    run = options.opened(folder)
    found = write_topics(run, out, at, count, seed, own, baselines, options.tell)
    local = datetime.fromisoformat(found["time"]).astimezone(run.start.tzinfo)
    print(
        f"Wrote {out} as of {local:%Y-%m-%d %X}: "
        f"topics {found['topics']:,}, documents {found['documents']:,}"
    )
    if found["unanswerable"]:
        print(f"Nothing is relevant to {', '.join(found['unanswerable'])}, which are not scored.")
    if baselines:
        keys = "engine", "crawl_delay_s", "index_s", "query_ms", "nDCG@10", "P@10", "R@100"
        for row in (dict(zip(keys, keys, strict=True)), *found["baselines"]):
            print("".join(f"{row[key]:<15}" for key in keys).rstrip())
    print("Next:", command_line("dwellsim", "score", out, out / "runs" / "ideal.trec"))


def score(
    folder: Annotated[Path, Argument(metavar="DIR", help="What `topics` wrote.")],
    ranking: Annotated[Path, Argument(metavar="RANKING", help="A TREC run file.")],
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON.")] = False,
) -> None:
    """Score a search engine's ranking."""
    from dwellsim.retrieval import scoring

    scores = scoring.score(folder, ranking)
    print(
        json.dumps(scores)
        if as_json
        else "\n".join(f"{m}\t{value:.4f}" for m, value in scores.items())
    )
