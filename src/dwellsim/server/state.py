"""What all requests share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request

from dwellsim.server.runner import Runner
from dwellsim.server.workspace import Workspace


@dataclass(frozen=True)
class ServerState:
    """The server's state, which all requests share."""

    workspace: Workspace
    runner: Runner
    #: Those that the server was started with. No request adds to them.
    plugins: list[Path]
    schema: dict[str, Any]


async def _studio(request: Request) -> ServerState:
    return request.app.state.studio  # type: ignore[no-any-return]


TheServer = Annotated[ServerState, Depends(_studio)]
