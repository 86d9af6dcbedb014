"""The scenario's `metrics`: the numbers that a batch takes from each run."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from dwellsim.core import limits
from dwellsim.core.specs import Name, Spec
from dwellsim.world.forms import FormPage, Heading, LayerForms
from dwellsim.world.layer import Layer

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


class MetricsSections(Spec):
    """The metrics' part of a scenario."""

    metrics: dict[Name, AnyMetric] = Field(
        {}, max_length=limits.METRICS, description="What a batch measures in each run, by name."
    )


class MetricsForms(LayerForms):
    """The studio's forms for the metrics."""

    pages = (
        FormPage(
            Heading.OUTCOME,
            "Metrics",
            "metrics",
            "The numbers by which a batch compares its runs.",
            "Add one: a query over a run's tables that gives one number.",
        ),
    )


class MetricsLayer(Layer[MetricsSections, None]):
    """The numbers that are worked out from a finished run. It has no models."""

    sections = MetricsSections
    forms = MetricsForms
