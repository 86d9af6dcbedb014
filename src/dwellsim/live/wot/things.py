"""What a Web of Things client sees: each thing's properties and actions, and the directory."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Mapping
from typing import Any

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse

from dwellsim.core import limits
from dwellsim.core.values import is_number
from dwellsim.live.wot import descriptions, directory
from dwellsim.live.wot.crawling import existing, reachable
from dwellsim.live.wot.live_web import LiveWeb
from dwellsim.retrieval.web import Entity

_POLL_S = 0.05
_ACTIONS_A_SECOND = 1_000


class _PropertyObserver:
    """One client's view of a property. It gives the values that are new since it last asked."""

    def __init__(self, view: LiveWeb, id: str, name: str) -> None:
        self.view, self.name = view, name
        with view.lock:
            self.entity = reachable(view, id)
            self.sensor = _sensor_for(self.entity, name)
        self.last: Any = -1
        self.new_values()

    def new_values(self) -> list[Any]:
        with self.view.lock:
            if self.sensor is None:
                before, self.last = self.last, descriptions.own_values(self.entity)[self.name]
                return [] if before == self.last else [self.last]
            fresh = [each for each in self.sensor.observations if each.seq > self.last]
            self.last = fresh[-1].seq if fresh else self.last
            return [_value(each.values) for each in fresh]

    def is_over(self) -> bool:
        return self.view.over or not (self.sensor or self.entity).exists


def routes(view: LiveWeb) -> APIRouter:
    router, actions_this_second = APIRouter(), [0, 0]
    get = ["GET", "HEAD"]

    router.include_router(directory.routes(view))

    @router.api_route("/things/{id}/properties", methods=get)
    def read_all(id: str) -> Response:
        with view.lock:
            entity = reachable(view, id)
            sensors = descriptions.sensors_of(entity).items()
            working = {name: _value(values) for name, s in sensors if (values := view.latest(s))}
            return JSONResponse(descriptions.own_values(entity) | working)

    @router.api_route("/things/{id}/properties/{name:path}", methods=get)
    def read(id: str, name: str) -> Response:
        with view.lock:
            entity = reachable(view, id)
            if (sensor := _sensor_for(entity, name)) is None:
                return JSONResponse(descriptions.own_values(entity)[name])
            if not (values := view.latest(sensor)):
                why = (
                    "It has no reading yet."
                    if sensor.state == "active"
                    else "The sensor is impaired."
                )
                raise HTTPException(503, why, {"Retry-After": "60"})
            return JSONResponse(_value(values))

    @router.api_route("/things/{id}/next/{name:path}", methods=get)
    async def long_poll(id: str, name: str, request: Request) -> Response:
        observer = _PropertyObserver(view, id, name)
        while request.method == "GET" and not await request.is_disconnected():
            if new_values := observer.new_values():
                return JSONResponse(new_values[-1])
            if observer.is_over():
                raise HTTPException(410, "There will be no more values.")
            await asyncio.sleep(_POLL_S)
        return Response(media_type="application/json")

    @router.api_route("/things/{id}/stream/{name:path}", methods=get)
    async def stream(id: str, name: str, request: Request) -> Response:
        observer = _PropertyObserver(view, id, name)

        async def events() -> AsyncIterator[str]:
            yield ": open\n\n"
            while request.method == "GET" and not observer.is_over():
                await asyncio.sleep(_POLL_S)
                for value in observer.new_values():
                    yield f"data: {json.dumps(value)}\n\n"

        return StreamingResponse(
            events(), media_type="text/event-stream", headers={"Cache-Control": "no-cache"}
        )

    @router.post("/things/{id}/actions/{name:path}")
    async def invoke(id: str, name: str, request: Request) -> Response:
        with view.lock:
            # What has been disconnected from outside has to be reached to be reconnected.
            action = view.actions((existing if name == "reconnect" else reachable)(view, id)).get(
                name
            )
        if action is None:
            raise HTTPException(404, "It has no such action.")
        payload = action.payload or await _input(request, action.schema or {})
        second = int(time.monotonic())
        actions_this_second[:] = (
            second,
            1 + actions_this_second[1] * (actions_this_second[0] == second),
        )
        if actions_this_second[1] > _ACTIONS_A_SECOND:
            raise HTTPException(429, f"The limit is {_ACTIONS_A_SECOND:,} actions a second.")
        view.publish(action.topic, payload)
        return Response(None, 204)

    return router


def _sensor_for(entity: Entity, name: str) -> Entity | None:
    """None for a property of the entity itself."""
    sensors = descriptions.sensors_of(entity)
    if name not in sensors and name not in descriptions.own_values(entity):
        raise HTTPException(404, "It has no such property.")
    return sensors.get(name)


def _value(values: Mapping[str, object]) -> Any:
    return next(iter(values.values())) if len(values) == 1 else dict(values)


async def _input(request: Request, schema: dict[str, Any]) -> str:
    body = b""
    async for part in request.stream():
        body += part
        if len(body) > limits.PAYLOAD_BYTES:
            raise HTTPException(413, f"The limit is {limits.PAYLOAD_BYTES:,} bytes.")
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        value = None
    if "enum" in schema:
        fits = value in schema["enum"]
    else:
        fits = is_number(value) and schema["minimum"] <= value <= schema["maximum"]
    if not fits:
        raise HTTPException(400, f"Send JSON that fits {json.dumps(schema)}.")
    return str(value)
