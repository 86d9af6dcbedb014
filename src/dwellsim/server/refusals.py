"""The one shape in which every request that fails is answered."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fastapi.exceptions import RequestValidationError
from pydantic import Field
from starlette.responses import JSONResponse

from dwellsim.core import errors
from dwellsim.core.options import mentions, unquoted
from dwellsim.core.specs.base import explain
from dwellsim.server.schemas import ResponseModel
from dwellsim.server.spelling import for_studio, key_of, label_of, request_keys

DAMAGED = "A part of this run is damaged. Copy the run folder anew, or run it again."
#: The keys that say which of several kinds of request a body is.
_KIND_KEYS = ("kind", "do")


class ErrorDetail(ResponseModel):
    """One problem of a failed request. `file` is a file's name, or a key such as `seed`."""

    file: str
    line: int | None = None
    column: int | None = None
    message: str
    fields: list[str] = Field(
        [], description="The keys of the request that can fix it, such as seed or settings.pace."
    )


class ErrorResponse(ResponseModel):
    """The body of every error response."""

    message: str
    problems: list[ErrorDetail] = Field([])


def problems_in(found: Iterable[errors.Problem]) -> list[ErrorDetail]:
    return [_problem(*each) for each in found]


def _problem(place: errors.SourceLocation, message: str) -> ErrorDetail:
    """A file is named without its folder, as everywhere in the API."""
    file, fields = place.file, [*request_keys(place.file), *request_keys(message)]
    if Path(file).is_absolute():
        file, message = Path(file).name, message.replace(f"{Path(file).parent}{os.sep}", "")
    for field, key, value in mentions(file):
        file = "=".join(unquoted(part) for part in (key, value) if part) if key else key_of(field)
    return ErrorDetail(
        file=file, line=place.line, column=place.column, message=for_studio(message), fields=fields
    )


def refusal_of(error: errors.DwellsimError) -> ErrorResponse:
    if not isinstance(error, errors.InputError):
        named = _problem(errors.SourceLocation("request"), error.marked)
        return ErrorResponse(message=named.message, problems=[named] if named.fields else [])
    problems = problems_in(error.marked_problems)
    lines = []
    for each in problems:
        name = label_of(each.file) if each.file in each.fields else each.file
        lines.append(f"{errors.SourceLocation(name, each.line, each.column)}: {each.message}")
    return ErrorResponse(message="\n".join(lines), problems=problems)


def refusal_of_request(error: RequestValidationError) -> ErrorResponse:
    """For a request that lacks a key, or has one that is unknown or of the wrong type."""
    body = error.body if isinstance(error.body, dict) else {}
    problems = [_invalid(each, [body.get(key) for key in _KIND_KEYS]) for each in error.errors()]
    return ErrorResponse(message="\n".join(each.message for each in problems), problems=problems)


def _invalid(details: Any, kinds: list[object]) -> ErrorDetail:
    path, context = details["loc"][1:], details.get("ctx", {})
    path = path[1:] if path and path[0] in kinds else path
    field = ".".join(map(str, path))
    if details["type"] == "extra_forbidden":
        message = errors.unknown("key", field, ())
    elif details["type"].startswith("union_tag"):
        field = context["discriminator"].strip("'")
        known = context.get("expected_tags")
        message = f"{field} should be one of {known}." if known else f"{field} is missing."
    else:
        _, message = explain(details | {"loc": (label_of(field) or "the request",)})
    return ErrorDetail(file=field or "request", message=message, fields=[field] if field else [])


def refusal(status: int, cause: str | ErrorResponse) -> JSONResponse:
    told = ErrorResponse(message=cause) if isinstance(cause, str) else cause
    return JSONResponse(told.model_dump(), status)
