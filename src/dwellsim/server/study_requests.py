"""What can be asked of each kind of study over HTTP."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from dwellsim.options.copies import CopiesOptions
from dwellsim.options.corpus import CorpusOptions
from dwellsim.options.running import BrokerOptions
from dwellsim.options.studies import BatchOptions, ForecastOptions, PlaceOptions
from dwellsim.server.schemas import HomeRequest, RequestModel, option


class _StudyRequest(RequestModel):
    scenario: str = Field(description="A scenario's id, such as example:hotspot.")
    settings: dict[str, Any] = option(BatchOptions, "settings", default={})


class BatchRequest(_StudyRequest):
    """The options of `dwellsim batch`, which runs on the server's own cores."""

    kind: Literal["batch"]
    duration: str | None = option(BatchOptions, "duration")
    seeds: int = option(BatchOptions, "seeds")
    vary: dict[str, str] = option(BatchOptions, "vary", default={})
    sample: int | None = option(BatchOptions, "sample")


class ForecastRequest(_StudyRequest):
    """The options of `dwellsim forecast`. `source` is a run's id."""

    kind: Literal["forecast"]
    duration: str | None = option(ForecastOptions, "duration")
    source: str | None = option(ForecastOptions, "source")
    mqtt: str | None = option(ForecastOptions, "mqtt")
    seed: int | None = option(ForecastOptions, "seed")
    copies: int | None = option(ForecastOptions, "copies")
    countermeasure: bool | None = option(ForecastOptions, "countermeasure")
    learn_seeds: int = option(ForecastOptions, "learn_seeds")
    speed: float = option(ForecastOptions, "speed")


class PlaceRequest(_StudyRequest):
    """The options of `dwellsim place`."""

    kind: Literal["place"]
    duration: str | None = option(PlaceOptions, "duration")
    sensors: int = option(PlaceOptions, "sensors")
    access_points: int = option(PlaceOptions, "access_points")
    routers: int = option(PlaceOptions, "routers")
    target: str | None = option(PlaceOptions, "target")
    redundant: bool = option(PlaceOptions, "redundant")
    share: float | None = option(PlaceOptions, "share")
    keep: bool = option(PlaceOptions, "keep")
    radio: str | None = option(PlaceOptions, "radio")
    range_m: float = option(PlaceOptions, "range_m")
    seed: int | None = option(PlaceOptions, "seed")
    seeds: int = option(PlaceOptions, "seeds")


class CopiesRequest(_StudyRequest):
    """The options of a load test: many homes at once on one broker."""

    kind: Literal["copies"]
    copies: int = option(CopiesOptions, "copies", default=20, description="How many homes.")
    generated: bool = Field(
        False,
        title="generated homes",
        description="Whether the homes are generated, and so are not copies of this scenario.",
    )
    mqtt: str = option(BrokerOptions, "url", default="embedded")
    speed: float | None = option(CopiesOptions, "speed", default=1)
    duration: str | None = option(CopiesOptions, "duration")
    seed: int | None = option(CopiesOptions, "seed")
    wait: str = option(BrokerOptions, "wait")
    max_rate: float | None = option(BrokerOptions, "max_rate")


class CorpusRequest(HomeRequest):
    """The options of `dwellsim homes`, which runs on the server's own cores."""

    kind: Literal["corpus"]
    count: int = option(CorpusOptions, "count", default=20)
    duration: str = option(CorpusOptions, "duration")
    seed: int = option(CorpusOptions, "seed")


class CorpusExtension(RequestModel):
    """A request to extend a corpus."""

    count: int = option(CorpusOptions, "count", default=...)


StudyRequest = Annotated[
    BatchRequest | CopiesRequest | CorpusRequest | ForecastRequest | PlaceRequest,
    Field(discriminator="kind"),
]


class StudyOrder(BaseModel):
    """What the server sends to a study's process. Its paths never come from a request."""

    #: With none, `out` is a batch or a corpus that is resumed from what its folder holds.
    asked: StudyRequest | None = None
    scenario: Path | None = None
    source: Path | None = None
    #: The size to which a corpus that is resumed is extended.
    count: int | None = None
    out: Path
    plugins: list[Path]
