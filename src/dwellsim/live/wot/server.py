"""Serves a run on 127.0.0.1, from a thread, for as long as it goes on."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus

import uvicorn
from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.live.same_origin import refusal_of
from dwellsim.live.wot import crawling, things
from dwellsim.live.wot.live_web import LiveWeb

HOST = "127.0.0.1"


@dataclass(frozen=True)
class Http:
    """An HTTP server for a run, on 127.0.0.1. Hand it to `dwellsim.run` as `http`.

    Port 0 means any free one. `notify` is given the address once there is something to see.
    """

    port: int = 0
    notify: Callable[[str], object] = print

    @contextmanager
    def serving(self) -> Iterator[LiveWeb]:
        try:
            listener = socket.create_server((HOST, self.port))
        except (OSError, OverflowError):
            raise InputError.at(
                Option.HTTP, f"port {self.port} is taken or closed to us. Choose another."
            ) from None
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        view = LiveWeb(lambda: self.notify(address))
        config = uvicorn.Config(
            _app(view),
            log_config=None,
            log_level="error",
            lifespan="off",
            proxy_headers=False,
            timeout_graceful_shutdown=1,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield view
        finally:
            view.over = server.should_exit = True
            thread.join()
            listener.close()


def _app(view: LiveWeb) -> FastAPI:
    async def admit(request: Request) -> None:
        if cause := refusal_of(request):
            raise HTTPException(403, cause)
        if not view.ready:
            raise HTTPException(503, "The run is starting.", {"Retry-After": "1"})

    app = FastAPI(dependencies=[Depends(admit)], openapi_url=None)
    app.include_router(crawling.routes(view))
    app.include_router(things.routes(view))

    @app.exception_handler(HTTPException)
    def refuse(request: Request, error: HTTPException) -> Response:
        """As Problem Details (RFC 7807), which WoT Discovery asks for."""
        status = error.status_code
        problem = {"title": HTTPStatus(status).phrase, "status": status, "detail": error.detail}
        return JSONResponse(problem, status, error.headers, "application/problem+json")

    @app.exception_handler(RequestValidationError)
    def refuse_query(request: Request, error: RequestValidationError) -> Response:
        faults = (f"{f['loc'][-1]}: {f['msg'].replace('Input', 'it')}." for f in error.errors())
        return refuse(request, HTTPException(400, " ".join(faults)))

    @app.api_route("/", methods=["GET", "HEAD"])
    def index(request: Request) -> dict[str, str]:
        paths = {"documents": "entities/IZ0001.xml", "sitemap": "sitemap.xml", "changes": "changes"}
        paths |= {"directory": ".well-known/wot", "things": "things?limit=10"}
        return {name: f"{request.base_url}{path}" for name, path in paths.items()}

    return app
