"""What a crawler sees: a document for each entity, a sitemap, and a feed of changes."""

import hashlib
from contextlib import suppress
from email.utils import formatdate, parsedate_to_datetime
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from lxml import etree

from dwellsim.live.wot.live_web import LiveWeb
from dwellsim.retrieval.documents import SCHEMAS, render, side_by_side
from dwellsim.retrieval.markup import Element, add, iso_time
from dwellsim.retrieval.web import Entity

_SITEMAP, _ATOM = "http://www.sitemaps.org/schemas/sitemap/0.9", "http://www.w3.org/2005/Atom"
_URLS_IN_A_SITEMAP, _ENTRIES_IN_A_FEED = 50_000, 1_000


def existing(view: LiveWeb, id: str) -> Entity:
    """The entity with that id. Raises 404, or 410 if it has retired."""
    entity = view.web.entities.get(id)
    if entity is None or not entity.exists:
        was = entity and any(each.state == "retired" for each in (entity, *entity.ancestors()))
        raise HTTPException(
            410 if was else 404, "It has retired." if was else "There is no such entity."
        )
    return entity


def reachable(view: LiveWeb, id: str) -> Entity:
    """The entity with that id. Raises 503 if it is offline."""
    entity = existing(view, id)
    if entity.offline:
        raise HTTPException(503, "It is offline.", {"Retry-After": "60"})
    return entity


def routes(view: LiveWeb) -> APIRouter:
    router = APIRouter()
    get = ["GET", "HEAD"]

    @router.api_route("/entities/{id}.xml", methods=get)
    def document(id: str, request: Request) -> Response:
        with view.lock:
            entity = reachable(view, id)
            body, changed = render(entity, side_by_side), entity.changed // 1_000_000
            # Within the second of a change, a date cannot tell it from the next.
            settled = view.now // 1_000_000 > changed
        headers = {
            "ETag": f'"{hashlib.sha256(body).hexdigest()[:20]}"',
            "Cache-Control": "no-cache",
        }
        headers["Last-Modified"] = formatdate(changed + settled, usegmt=True)
        if _is_unchanged(request, headers["ETag"], changed + 1):
            return Response(None, 304, headers)
        return Response(body, 200, headers, "application/xml")

    @router.api_route("/sitemap.xml", methods=get)
    def sitemap(
        request: Request, page: Annotated[int | None, Query(ge=1, le=10**6)] = None
    ) -> Response:
        pages = -(-len(view.web.entities) // _URLS_IN_A_SITEMAP)
        if page is None and pages > 1:
            root = _root("sitemapindex", _SITEMAP)
            for number in range(1, pages + 1):
                add(add(root, "sitemap"), "loc", f"{request.base_url}sitemap.xml?page={number}")
            return _answer(root, "application/xml")
        root, first = _root("urlset", _SITEMAP), ((page or 1) - 1) * _URLS_IN_A_SITEMAP
        with view.lock:
            for entity in islice(view.web.entities.values(), first, first + _URLS_IN_A_SITEMAP):
                if entity.exists:
                    url = add(root, "url")
                    add(url, "loc", f"{request.base_url}entities/{entity.id}.xml")
                    add(url, "lastmod", iso_time(entity.changed))
        return _answer(root, "application/xml")

    @router.api_route("/changes", methods=get)
    def changes(request: Request, since: Annotated[int | None, Query(ge=0)] = None) -> Response:
        """An Atom feed, oldest first: the latest changes, or those after number `since`."""
        with view.lock:
            before = view.serial - len(view.changes)
            since = (
                max(view.serial - _ENTRIES_IN_A_FEED, 0)
                if since is None
                else min(since, view.serial)
            )
            if since < before:
                raise HTTPException(
                    410, "Those changes are no longer kept. Start from the sitemap."
                )
            chosen = list(islice(view.changes, since - before, since - before + _ENTRIES_IN_A_FEED))
        feed, base = _root("feed", _ATOM), request.base_url
        for tag, text in (
            ("id", f"{base}changes"),
            ("title", view.scenario.name),
            ("updated", iso_time(view.now)),
        ):
            add(feed, tag, text)
        add(add(feed, "author"), "name", "dwellsim")
        add(feed, "link", rel="next", href=f"{base}changes?since={since + len(chosen)}")
        for serial, entity, time, exists in chosen:
            entry = add(feed, "entry")
            for tag, text in (
                ("id", f"{base}changes#{serial}"),
                ("title", entity.name),
                ("updated", iso_time(time)),
            ):
                add(entry, tag, text)
            add(entry, "link", href=f"{base}entities/{entity.id}.xml")
            add(entry, "category", term="changed" if exists else "removed")
        return _answer(feed, "application/atom+xml")

    @router.api_route("/robots.txt", methods=get)
    def robots(request: Request) -> Response:
        return Response(
            f"User-agent: *\nAllow: /\nSitemap: {request.base_url}sitemap.xml\n",
            media_type="text/plain",
        )

    @router.api_route("/schemas/{name}", methods=get)
    def schema(name: str) -> Response:
        known = {file.name: file for file in SCHEMAS.iterdir()}
        if name not in known:
            raise HTTPException(404, f"The schemas are {', '.join(sorted(known))}.")
        return Response(known[name].read_bytes(), media_type="application/xml")

    return router


def _is_unchanged(request: Request, tag: str, settled_at: int) -> bool:
    if tags := request.headers.get("if-none-match"):
        return any(each.strip().removeprefix("W/") in (tag, "*") for each in tags.split(","))
    with suppress(ValueError, OverflowError):
        since = parsedate_to_datetime(request.headers.get("if-modified-since", ""))
        return since.timestamp() >= settled_at
    return False


def _root(tag: str, namespace: str) -> Element:
    return etree.Element(f"{{{namespace}}}{tag}", nsmap={None: namespace})  # type: ignore[dict-item]


def _answer(root: Element, kind: str) -> Response:
    return Response(etree.tostring(root, encoding="UTF-8", xml_declaration=True), media_type=kind)
