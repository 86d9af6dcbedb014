"""Starts the server."""

import os
import secrets
import socket
import sys
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn

from dwellsim.core.errors import InputError
from dwellsim.core.options import Option
from dwellsim.live.same_origin import is_loopback
from dwellsim.options.model import takes
from dwellsim.options.scenarios import ServeOptions
from dwellsim.scenario.schema import json_schema
from dwellsim.server.allowed_hosts import AllowedHosts
from dwellsim.server.app import make_app
from dwellsim.server.runner import Runner
from dwellsim.server.state import ServerState
from dwellsim.server.workspace import Workspace

TOKEN_VARIABLE = "DWELLSIM_TOKEN"


@takes(ServeOptions)
def serve(options: ServeOptions) -> None:
    """Serve the studio and the REST API until Ctrl-C."""
    host, plugins = options.host, [Path(plugin).absolute() for plugin in options.plugins]
    schema, reach, token = json_schema(plugins), AllowedHosts(options.allow), token_for(host)
    with _listen(host, options.port) as listener:
        workspace = Workspace(Path(options.workspace))
        studio = ServerState(workspace, Runner(workspace, reach), plugins, schema)
        shown = socket.gethostname() if host in ("0.0.0.0", "::") else host
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        if token and TOKEN_VARIABLE not in os.environ:
            address += f"?token={token}"
        print(f"The studio is at {address}", flush=True)
        print(f"Its scenarios and runs are in {workspace.root}. Ctrl-C ends it.", flush=True)
        if options.browser and sys.stdout.isatty() and _has_screen():
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        config = uvicorn.Config(
            make_app(studio, token),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def token_for(host: str) -> str | None:
    return os.environ.get(TOKEN_VARIABLE) or (
        None if is_loopback(host) else secrets.token_urlsafe()
    )


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = str(error.strerror or error).partition(" (while")[0]
        raise InputError.at(
            f"{host}:{port}",
            f"cannot listen here ({cause}). Choose another {Option.PORT} or {Option.HOST}.",
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _has_screen() -> bool:
    """Without one, Python would start a text browser in the server's terminal."""
    return sys.platform != "linux" or bool({"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys())
