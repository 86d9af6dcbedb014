import json
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import httpx
import jsonschema
import pytest
from lxml import etree

import dwellsim
from tests.brokers import free_port, until
from tests.fleets import BUSY, fleet
from tests.homes import all_rows, seconds, write
from tests.needs import samples

CALM = fleet(
    "1d",
    bus={
        "count": 2,
        "stay": "1d",
        "sensors": {"co2": {"min": 400, "max": 500, "period": "10s", "failure": 0}},
    },
)


class Done(Exception):
    pass


@contextmanager
def serving(scenario, speed=50):
    """Yields a function that makes a request, with the `port`. The run ends with the block."""
    ready, over, port = threading.Event(), threading.Event(), free_port()
    loaded = dwellsim.load(scenario if isinstance(scenario, str) else write("s.json", scenario))

    def check(progress):
        if over.is_set():
            raise Done

    def run(out):
        with suppress(Done):
            dwellsim.run(
                loaded,
                http=dwellsim.Http(port, lambda _: ready.set()),
                speed=speed,
                out=out,
                on_progress=check,
            )

    def ask(path, method="GET", body=None, **headers):
        connection = HTTPConnection("127.0.0.1", port, timeout=20)
        connection.request(
            method,
            path.split(f":{port}")[-1],
            body,
            {k.replace("_", "-"): v for k, v in headers.items()},
        )
        answer = connection.getresponse()
        answer.body = answer.read()
        connection.close()
        return answer

    ask.port, thread = port, threading.Thread(target=run, args=[Path("served").absolute()])
    thread.start()
    try:
        assert ready.wait(200)
        yield ask
    finally:
        over.set()
        thread.join()


def test_node_wot_discovers_reads_observes_and_works_a_thing(node_wot):
    with serving(CALM) as ask:
        command = [
            "node",
            Path(__file__).with_name("wot_client.js"),
            f"http://127.0.0.1:{ask.port}/.well-known/wot",
        ]
        done = subprocess.run(command, env=node_wot, capture_output=True, timeout=90)
        assert done.returncode == 0, done.stderr.decode()
        until(lambda: ask("/things/VT0001").status == 410)
    seen = json.loads(done.stdout)
    assert seen.pop("found") == 7
    assert (
        all(400 <= value <= 500 for value in seen.values()) and seen["streamed"] != seen["polled"]
    )


@pytest.mark.parametrize(
    "scenario", [BUSY, "apartment", "smart-room"], ids=["fleet", "home", "actuators"]
)
def test_every_description_passes_the_w3cs_schema(scenario):
    validator = jsonschema.Draft7Validator(
        json.loads((samples("wot") / "td-1.1.schema.json").read_bytes())
    )
    with serving(scenario, 1) as ask:
        descriptions = [*json.loads(ask("/things").body), json.loads(ask("/.well-known/wot").body)]
    assert any(description["actions"] for description in descriptions[:-1])
    for description in descriptions:
        validator.validate(description)


def links_of(answer):
    """By their `rel`, as an HTTP client reads RFC 8288."""
    return httpx.Response(200, headers=answer.headers.items()).links


@pytest.mark.parametrize("format", ["", "&format=collection"])
def test_the_directory_is_paged_in_order_of_id_with_next_and_canonical_links(format):
    scenario = CALM | {"fleet": CALM["fleet"] | {"spaces": {"town": {"sensors": {"noise": {}}}}}}
    scenario["fleet"]["zones"] = {"land": {"sensors": {"rain": {}}}}
    scenario |= {"plan": {"rooms": {"hall": {"rect": [0, 0, 3, 3]}}}}
    with serving(scenario, 1) as ask:
        whole = [each["id"] for each in json.loads(ask("/things").body)]
        ids, tags, url = [], set(), f"/things?limit=3{format}"
        while url:
            answer = ask(url)
            page, links = json.loads(answer.body), links_of(answer)
            url = links.get("next", {}).get("url")
            if format:
                assert (page["@type"], page["total"]) == ("ThingCollection", len(whole))
                assert page.get("next") == url and json.loads(ask(page["@id"]).body) == page
                page = page["members"]
            ids += [each["id"] for each in page]
            assert len(page) == 3 or not url
            assert links["canonical"]["url"] == f"http://127.0.0.1:{ask.port}/things"
            tags.add(links["canonical"]["etag"])
        assert len(whole) == 10 and ids == whole == sorted(set(whole)) and len(tags) == 1
        thing = next(id for id in whole if "VT" in id).rpartition(":")[2]
        ask(f"/things/{thing}/actions/retire", "POST")
        until(lambda: links_of(ask("/things?limit=3"))["canonical"]["etag"] not in tags)


def test_the_directory_refuses_what_it_does_not_support_as_discovery_advises():
    refused = {"sort_by=title": 501, "sort_order=desc": 501, "format=xml": 400, "limit=0": 400}
    with serving(CALM, 1) as ask:
        answers = [ask(f"/things?{query}") for query in refused]
        answers += [ask("/things", "POST"), ask("/things/VT0001", "DELETE"), ask("/search/sparql")]
        assert [answer.status for answer in answers] == [*refused.values(), 405, 405, 404]
        assert {each.headers["Content-Type"] for each in answers} == {"application/problem+json"}
        assert json.loads(ask("/things?offset=99").body) == []
        for path in ("/", "/things", "/robots.txt", "/things/VT0001/stream/co2"):
            assert ask(path, "HEAD").status == 200


def test_a_crawler_finds_every_document_and_is_told_what_has_changed():
    with serving(CALM) as ask:
        urls = [
            loc.text for loc in etree.fromstring(ask("/sitemap.xml").body).iterfind(".//{*}loc")
        ]
        assert [ask(url).status for url in urls] == [200] * 11
        still, busy = (ask(f"/entities/{id}.xml") for id in ("IZ0001", "VS0001"))
        following = etree.fromstring(ask("/changes").body).find("{*}link").get("href")
        until(lambda: ask("/entities/VS0001.xml", If_None_Match=busy.headers["ETag"]).status == 200)
        assert (
            ask("/entities/VS0001.xml", If_Modified_Since=busy.headers["Last-Modified"]).status
            == 200
        )
        still = ask("/entities/IZ0001.xml")
        assert ask("/entities/IZ0001.xml", If_None_Match=still.headers["ETag"]).status == 304
        assert (
            ask("/entities/IZ0001.xml", If_Modified_Since=still.headers["Last-Modified"]).status
            == 304
        )
        changed = {
            link.get("href")[-10:]
            for link in etree.fromstring(ask(following).body).iterfind("{*}entry/{*}link")
        }
        assert changed == {"VS0001.xml", "VS0002.xml"}


def test_an_offline_thing_answers_503_until_it_is_back():
    paths = "/entities/VT0001.xml", "/entities/VS0001.xml", "/things/VT0001/properties/state"
    with serving(CALM) as ask:
        for action, status in (("disconnect", 503), ("reconnect", 200)):
            assert ask(f"/things/VT0001/actions/{action}", "POST").status == 204
            until(lambda status=status: {ask(path).status for path in paths} == {status})


def test_a_rooms_light_is_an_action_and_a_run_with_actions_can_be_repeated():
    plan = {"rooms": {"hall": {"rect": [0, 0, 3, 3]}}}
    sensors = {"pir": {"type": "motion", "room": "hall"}}
    with serving({"plan": plan, "sensors": sensors, "duration": "3s"}, 1) as ask:
        assert json.loads(ask("/things/SSS0001/properties/pir").body) == "OFF"
        path = "/things/SSS0001/actions/hall_light"
        assert [
            ask(path, "POST", body).status for body in ('"maybe"', "[", "1" * 20_000, '"ON"')
        ] == [400, 400, 413, 204]
        until(lambda: dwellsim.open_run("served").complete)
    run = dwellsim.open_run("served")
    assert seconds(run, "SELECT text FROM signals WHERE model = 'hall_light'") == ["ON"]
    assert all_rows(dwellsim.run(run.path, inputs=run.path)) == all_rows(run)


def test_requests_for_another_host_from_another_site_or_for_nothing_are_refused():
    with serving(CALM) as ask:
        for host in ("example.org", "localhost:x", "localhost/x", "x@localhost"):
            assert ask("/things", Host=host).status == 403
        assert ask("/things", Sec_Fetch_Site="cross-site").status == 403
        assert json.loads(ask("/things?offset=-1").body) == {
            "title": "Bad Request",
            "status": 400,
            "detail": "offset: it should be greater than or equal to 0.",
        }
        assert ask("/changes?since=x").headers["Content-Type"] == "application/problem+json"
        assert (
            ask("/things/VT0001/actions/retire", "POST", Origin="http://example.org").status == 403
        )
        for path in ("/entities/VT9.xml", "/schemas/..%2Fweb.py", "/things/VT0001/properties/x"):
            assert ask(path).status == 404
        with pytest.raises(dwellsim.InputError, match="is taken"):
            dwellsim.run("s.json", http=dwellsim.Http(ask.port))
