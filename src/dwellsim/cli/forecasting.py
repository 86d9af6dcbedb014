"""The command that says what will happen next."""

from pathlib import Path
from typing import Annotated, Unpack

from typer import Exit, Option

from dwellsim.cli import brokers, options
from dwellsim.cli.wording import harmless


@brokers.spelled_out
def forecast(
    scenario: options.ScenarioArgument,
    source: Annotated[
        Path | None, Option("--from", metavar="RUN", help="Replay this run or imported log.")
    ] = None,
    mqtt: Annotated[
        str | None,
        Option(metavar="URL", help="Follow the building on this broker, and publish alerts there."),
    ] = None,
    seed: Annotated[
        int | None, Option(metavar="N", help="Of the simulated twin; by default a fresh one.")
    ] = None,
    duration: Annotated[
        str | None, Option("--for", metavar="DURATION", help="How long it follows the building.")
    ] = None,
    copies: Annotated[int | None, Option(metavar="N", help="How many are run ahead.")] = None,
    countermeasure: Annotated[
        bool | None,
        Option(
            "--countermeasure/--no-countermeasure",
            help="Whether alerts are acted on. By default in a twin, and not on a broker.",
        ),
    ] = None,
    learn: Annotated[
        list[Path] | None,
        Option(metavar="DIR", help="Learn a second predictor from this run, or folder of runs."),
    ] = None,
    learn_seeds: Annotated[
        int, Option(metavar="N", help="Learn it from so many simulated runs.")
    ] = 0,
    predictor: Annotated[
        Path | None, Option(metavar="FILE", help="Use one that an earlier forecast learned.")
    ] = None,
    speed: Annotated[
        float, Option(metavar="X", help="That of a simulated building on the broker.")
    ] = 1,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The new folder; by default under runs/.")
    ] = None,
    settings: options.Settings = None,
    plugins: options.Plugins = None,
    **broker: Unpack[brokers.ConnectionFlags],
) -> None:
    """Foresee a scenario's patterns from sensor readings: live, replayed or simulated."""
    from dwellsim.cli.findings import print_findings
    from dwellsim.cli.progress import study_bar
    from dwellsim.study import forecast as study

    link = brokers.link_if_any(mqtt, broker)

    def say(share: float | None, words: str) -> None:
        options.tell(harmless(words))

    try:
        with study_bar() as show:
            found = study.forecast(
                scenario,
                source=source and options.opened(source).path,
                mqtt=link,
                seed=seed,
                duration=duration,
                settings=options.settings(settings),
                copies=copies,
                countermeasure=countermeasure,
                learn=learn or (),
                learn_seeds=learn_seeds,
                predictor=predictor,
                speed=speed,
                plugins=plugins or (),
                out=out,
                on_progress=show or (say if mqtt else None),
            )
    except study.ForecastInterrupted as stop:
        print_findings(stop.forecasts.findings, stop.forecasts.path)
        raise Exit(130) from None
    print_findings(found.findings, found.path)
