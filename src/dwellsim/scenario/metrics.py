"""The scenario's `metrics`: the numbers that a batch takes from each run."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from dwellsim.core.specs import Spec

_LONGEST_LABEL = 70


class MetricSpec(Spec):
    """A number that a batch takes from each run. `name: SELECT …` is short for its `sql`."""

    sql: str = Field(
        description="A query over the run's tables that gives one number, truth value or interval."
    )
    about: str | None = Field(None, description="What it means.")


def metric_label(name: str, about: str | None) -> str:
    """What a sentence calls a metric: the first sentence of its `about`, if that is short."""
    words = " ".join((about or "").split()).partition(". ")[0].removesuffix(".")
    return words if 0 < len(words) <= _LONGEST_LABEL else name


def _spelled_out(given: object) -> object:
    return {"sql": given} if isinstance(given, str) else given


AnyMetric = Annotated[
    MetricSpec, BeforeValidator(_spelled_out, json_schema_input_type=MetricSpec | str)
]
