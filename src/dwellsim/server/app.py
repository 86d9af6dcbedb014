"""Puts the routes, the guards and the studio's page together."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from pyarrow import ArrowException
from pydantic_core import from_json
from starlette.exceptions import HTTPException
from starlette.types import Lifespan

import dwellsim
from dwellsim.core.errors import DwellsimError
from dwellsim.server import imports, linac, results, runs, scenarios, studies
from dwellsim.server.guards import RequestGuards
from dwellsim.server.refusals import DAMAGED, ErrorResponse, refusal, refusal_of, refusal_of_request
from dwellsim.server.shutdown import AnswerWhenStopped
from dwellsim.server.state import ServerState


def api(lifespan: Lifespan[FastAPI] | None = None) -> FastAPI:
    """The routes alone, which is enough for the OpenAPI document."""
    app = FastAPI(
        title="dwellsim",
        version=dwellsim.__version__,
        lifespan=lifespan,
        openapi_url="/api/openapi.json",
        docs_url=None,  # its pages load from a CDN
        redoc_url=None,
        responses={
            "4XX": {"model": ErrorResponse, "description": "What is wrong, and what to do."}
        },
        generate_unique_id_function=lambda route: route.name,
    )
    for part in (scenarios, imports, runs, results, studies):
        app.include_router(part.router, prefix="/api", dependencies=[Depends(_strict_json)])
    linac.add_calls(app)
    return app


def make_app(studio: ServerState, token: str | None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        studio.runner.prepare()
        yield
        await studio.runner.close()

    app = api(lifespan)
    app.state.studio = studio
    for kind in (
        HTTPException,
        RequestValidationError,
        DwellsimError,
        OSError,
        ArrowException,
        Exception,
    ):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(RequestGuards, token=token)
    app.add_middleware(AnswerWhenStopped)
    # Python reads the types from Windows' registry, where some programs make scripts plain text.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    return app


async def _strict_json(request: Request) -> None:
    """Python's own reader lets half a surrogate pair through, which no file can hold."""
    if request.method == "POST" and "json" in request.headers.get("content-type", ""):
        try:
            from_json(await request.body(), allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(422, f"This is not valid JSON: {error}.") from None


async def _refuse(_: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error.status_code, error.detail)
    if isinstance(error, DwellsimError):
        return refusal(422, refusal_of(error))
    if isinstance(error, ArrowException):
        return refusal(422, DAMAGED)
    if isinstance(error, OSError):
        return refusal(500, f"{Path(error.filename or 'The workspace').name}: {error.strerror}.")
    if not isinstance(error, RequestValidationError):
        return refusal(500, "This is a fault in dwellsim. Its terminal has the details.")
    return refusal(422, refusal_of_request(error))
