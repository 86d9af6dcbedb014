"""The one shape in which every request that fails is answered."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel
from starlette.responses import JSONResponse

from dwellsim import errors


class Problem(BaseModel):
    """`file` may be a key of the request too, such as `seed`."""

    file: str
    line: int | None = None
    column: int | None = None
    message: str


class Refusal(BaseModel):
    message: str
    problems: list[Problem] = []


def problems_in(found: Iterable[errors.Problem]) -> list[Problem]:
    """A file goes by its name alone, as it does in the API."""
    return [
        Problem(
            file=Path(file).name if Path(file).is_absolute() else _key_for(file),
            line=line,
            column=column,
            message=message.replace(f"{Path(file).parent}/", "")
            if Path(file).is_absolute()
            else message,
        )
        for (file, line, column), message in found
    ]


def _key_for(option: str) -> str:
    return "duration" if option == "--for" else option.removeprefix("--set ").removeprefix("--")


def refusal_of(error: errors.DwellsimError) -> Refusal:
    if not isinstance(error, errors.InputError):
        return Refusal(message=str(error))
    problems = problems_in(error.problems)
    lines = (f"{errors.Place(p.file, p.line, p.column)}: {p.message}" for p in problems)
    return Refusal(message="\n".join(lines), problems=problems)


def refusal(status: int, cause: str | Refusal) -> JSONResponse:
    told = Refusal(message=cause) if isinstance(cause, str) else cause
    return JSONResponse(told.model_dump(), status)
