"""What the REST API's request and response models are built from."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from dwellsim.options.homes import HomeOptions
from dwellsim.options.model import CommandOptions
from dwellsim.server.spelling import label_of


class RequestModel(BaseModel):
    """The body of a request. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid")


class ResponseModel(BaseModel):
    """The body of a response. Keys that have a default are always sent, and the schema says so."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


def option(model: type[CommandOptions], name: str, **changes: Any) -> Any:
    """A request's field that has the default, help and limits of a command's option.

    The limits are only described here. The command checks them, as it does for every front end.
    """
    field = model.fields()[name]
    described = {
        "default": field.default,
        "title": label_of(name),
        "description": field.kind.help,
        "json_schema_extra": field.kind.schema(),
    }
    return Field(**described | changes)


class HomeRequest(RequestModel):
    """What a request can fix of a generated home. The rest is drawn at random."""

    residents: int | None = option(HomeOptions, "residents")
    household: str | None = option(HomeOptions, "household")
    size: str | None = option(HomeOptions, "size")
    kit: str | None = option(HomeOptions, "kit")
    anomalies: float = option(HomeOptions, "anomalies")
