"""The Thing Description Directory of W3C WoT Discovery, which can only be read."""

import hashlib
from typing import Annotated, Any, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse

from dwellsim.core import limits
from dwellsim.live.wot import descriptions
from dwellsim.live.wot.crawling import existing
from dwellsim.live.wot.live_web import LiveWeb
from dwellsim.retrieval.web import Entity


def routes(view: LiveWeb) -> APIRouter:
    router = APIRouter()
    get = ["GET", "HEAD"]

    def described(entity: Entity, request: Request) -> dict[str, Any]:
        return descriptions.describe(entity, view.actions(entity), str(request.base_url))

    @router.api_route("/.well-known/wot", methods=get)
    def directory(request: Request) -> Response:
        own = descriptions.describe_directory(view.scenario.name, str(request.base_url))
        return JSONResponse(own, media_type="application/td+json")

    @router.api_route("/things", methods=get)
    def listing(
        request: Request,
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=limits.DESCRIPTIONS)] = limits.DESCRIPTIONS,
        format: Literal["array", "collection"] = "array",
    ) -> Response:
        if request.query_params.keys() & {"sort_by", "sort_order"}:
            message = "sort_by and sort_order are not supported. The order is always that of id."
            raise HTTPException(501, message)
        with view.lock:
            ids = sorted(entity.id for entity in view.web if descriptions.is_described(entity))
            page = [
                described(view.web.entities[id], request) for id in ids[offset : offset + limit]
            ]
        whole = f"{request.base_url}things"
        rest = f"limit={limit}" + ("" if format == "array" else f"&format={format}")
        following = f"{whole}?offset={offset + limit}&{rest}" if offset + limit < len(ids) else None
        # The etag changes just when a description comes or goes, and so shifts the pages.
        etag = hashlib.sha256(" ".join(ids).encode()).hexdigest()[:20]
        links = [f'<{following}>; rel="next"'] if following else []
        links.append(f'<{whole}>; rel="canonical"; etag="{etag}"')
        collection = {
            "@context": descriptions.DISCOVERY_CONTEXT,
            "@type": "ThingCollection",
            "@id": f"{whole}?offset={offset}&{rest}",
            "total": len(ids),
            "members": page,
            **({"next": following} if following else {}),
        }
        body = page if format == "array" else collection
        return JSONResponse(body, 200, {"Link": ", ".join(links)}, "application/ld+json")

    @router.api_route("/things/{id}", methods=get)
    def description(id: str, request: Request) -> Response:
        with view.lock:
            entity = existing(view, id.removeprefix("urn:dwellsim:"))
            if entity.level == "sensor":
                raise HTTPException(404, "A sensor is a property of its owner.")
            return JSONResponse(described(entity, request), media_type="application/td+json")

    return router
