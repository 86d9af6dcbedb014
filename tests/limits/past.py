"""For each limit, by its name, an input that is past it."""

import json
import sys
import time
import zipfile
from contextlib import ExitStack
from pathlib import Path

import anyio
import ezdxf
import httpx
from fastapi import FastAPI
from starlette.exceptions import HTTPException

import dwellsim
from dwellsim.core import limits
from dwellsim.core.errors import InputError
from dwellsim.core.specs.calendar import Calendar
from dwellsim.core.units import HOUR
from dwellsim.importers.scenarios import import_scenario
from dwellsim.live.access import BrokerAccess, BrokerAddress
from dwellsim.live.deploying import write_node_files
from dwellsim.live.wot.things import routes
from dwellsim.retrieval.benchmark import write_topics
from dwellsim.retrieval.snapshots import blank_web
from dwellsim.runs.logs import read_logs
from dwellsim.runs.logs.importing import import_logs
from dwellsim.runs.metrics import check_metrics
from dwellsim.runs.record import opening_record
from dwellsim.server import job_queues
from dwellsim.server import sql as questions
from dwellsim.server.allowed_hosts import AllowedHosts
from dwellsim.server.guards import RequestGuards
from dwellsim.server.linac_slots import LinacSlot, LinacSlots
from dwellsim.server.orders import RunOrder
from dwellsim.server.runner import Runner
from dwellsim.server.workspace import Workspace
from dwellsim.simulators.outside.connections import ProcessConnection, ProcessConnectionError
from dwellsim.study.compare import compare
from dwellsim.study.episodes import write_episode
from dwellsim.study.forecast import learning
from dwellsim.study.forecast.inbox import Inbox
from dwellsim.study.forecast.predictor import read_predictor
from dwellsim.study.forecast.questions import ForecastQuestions
from dwellsim.study.forecast.sources import SimulatedSource
from tests.fleets import layer
from tests.homes import write
from tests.limits.cases import (
    ADC,
    Case,
    file,
    fleet,
    load,
    loading,
    log,
    many,
    scripted,
    text,
)
from tests.runs.test_format_1 import KEPT
from tests.scenario.homes import home, level, shell, walls

_MOTION = {"M1": {"type": "motion", "room": "hall"}}
_PATTERN = {"patterns": {"full": {"crowded": {"people": 5}}}, "horizon": "10s", "interval": "10s"}
_WATCHED = {"forecast": _PATTERN, "sensors": {"c": {"type": "counter", "room": "hall"}}}
_WATCHED |= {"crowds": {"guest": {"count": 2}}}
_PLUGIN = """from dwellsim.fleet import MovementModel
class Any(MovementModel):
    def weights(self, places, hour): return 1
"""


def square(side, **more):
    return {"tile": 1, "rooms": {"hall": {"rect": [0, 0, side, side]}}} | more


def imported(path):
    return import_scenario([Path(path)], Path("out"))


def sparse(name, size, start=b""):
    with open(name, "wb") as stream:
        stream.write(start)
        stream.truncate(size)
    return Path(name)


def lines_in_rows(lines, rows, columns):
    """A DXF file with a block of so many lines, inserted in rows and columns."""
    document = ezdxf.new()
    points = [(n, n % 2 * 300) for n in range(lines + 1)]
    document.blocks.new("b").add_lwpolyline(points, dxfattribs={"layer": "WALL"})
    document.modelspace().add_blockref("b", (0, 0)).grid((rows, columns), (400, 400))
    document.saveas("rows.dxf")
    return "rows.dxf"


def refuse_with_notes():
    made = dwellsim.import_(lines_in_rows(51, 1, 1), "out", unit="cm")
    raise InputError.at("rows.dxf", made.notes[0])


def bomb():
    with zipfile.ZipFile("feed.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("stops.txt", "stop_id,stop_lat,stop_lon" + "\n" * 3_000_000)
    return "feed.zip"


def zipped(count, declared=0, suffix="txt"):
    """Only its directory says how large its members are."""
    with zipfile.ZipFile("feed.zip", "w") as archive:
        for number in range(count):
            archive.writestr(f"{number}.{suffix}", "")
            archive.infolist()[-1].file_size = declared
    return "feed.zip"


def logged(last="2025-01-01 01:30"):
    rows = [f"2025-01-01 00:{n:02},M1,{('ON', 'OFF')[n % 2]}" for n in range(60)]
    return import_logs([log(*rows, f"{last},M1,ON")], "real", plan=file(sensors=_MOTION))


def twice(run, **options):
    return compare(run, run, **options)


def old():
    return dwellsim.open_run(KEPT / "run")


def asked(app, method, path, **more):
    async def ask():
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            return (await client.request(method, path, **more)).text

    return anyio.run(ask)


def things_api():
    app = FastAPI()
    app.include_router(routes(None))
    return app


def streets():
    write("streets.geojson", layer([[n / 1e4, 1] for n in range(2_000)]))
    docks = {"dock": {"count": limits.STREET_TABLE // 2_000}}
    return load(fleet=fleet(docks, t={"speed": 1}) | {"streets": "streets.geojson"})


def timetable():
    service = {"route": "r", "stops": ["a"] * 999, "arrive": [0] * 999, "starts": [0] * 1_500}
    write("t.json", json.dumps({"services": [service]}))
    bus = {"movement": "route", "timetable": "t.json", "in": "dock", "via": "r"}
    return load(fleet=fleet({"dock": {"count": 2}, "r": {}}, bus=bus))


def modelled():
    docks = {"dock": {"count": limits.MODELLED_PLACES + 1}}
    scenario = file(fleet=fleet(docks, t={"model": {"type": "any"}}))
    return dwellsim.load(scenario, plugins=[write("any.py", _PLUGIN)])


def flooded_inbox():
    inbox = Inbox(ForecastQuestions(load(**_WATCHED)), 0)
    for number in range(limits.READINGS_WAITING + 3):
        inbox.add(number, 0, 1.0)
    return dict(inbox.counts)


def flooded_bridge():
    scenario = load(
        nodes={"n": {"models": {"r": {"type": "servo_control", "input": {"topic": "t"}}}}}
    )
    link = dwellsim.Mqtt("embedded:0", notify=lambda _: None)
    with ExitStack() as stack:
        bridge = stack.enter_context(link.connected(opening_record(scenario, 0)))
        for _ in range(limits.INPUTS_WAITING + 3):
            bridge.session.on_message("t", b"1", False)
        return f"{bridge.ignored} ignored"


def examples_learned():
    scenario = load(**_WATCHED)
    questions, calendar = ForecastQuestions(scenario), Calendar(scenario.spec.start)
    sources = ((SimulatedSource(questions, scenario, seed, HOUR), calendar) for seed in range(9))
    return f"from {learning.learn(questions, sources, lambda: None).runs} run"


def endless_answer():
    line = ProcessConnection(f"{sys.executable} -c \"while True: print(end='x' * 1000000)\"", 60)
    try:
        return line.ask(b"{}\n")
    finally:
        line.child.kill()


def deployed():
    tape = {"type": "replay", "values": [[f"{n}s", n] for n in range(1_000)]}
    scenario = load(nodes={"n": {"models": {"tape": tape}}})
    return write_node_files(
        scenario, "n", "board", BrokerAccess(BrokerAddress.parse("mqtt://127.0.0.1"))
    )


def clients():
    link = dwellsim.Mqtt("embedded:0", client_per_sensor=True, notify=lambda _: None)
    return dwellsim.run(file(sensors=many(4, _MOTION["M1"])()), duration="1s", link=link)


def slots():
    taken = LinacSlots()
    for number in range(limits.LINAC_SLOTS + 1):
        LinacSlot(taken, str(number)).keep("plan", b"")


def late_job():
    assert job_queues.CHECKS.seconds == job_queues.OTHERS.seconds == limits.JOB_SECONDS
    return anyio.run(job_queues.JobQueue(1, 0.01).run, time.sleep, 60)


def answer(sql):
    return questions.answer(KEPT / "run", sql, [])


def past(name):
    return getattr(limits, name) + 1


CASES = {
    "FILE_BYTES": Case(lambda: dwellsim.load(sparse("s.yaml", 10**10)), "limit of 16 MB"),
    "YAML_BYTES": text("s.yaml", lambda: "a: b\n" * 800_001, "limit of 4 MB"),
    "VALUES": loading("limit of 2,000,000 values", about=lambda: [0] * limits.VALUES),
    "NESTING": text("s.yaml", lambda: "plan: " + "[" * 100_000, "limit of 40"),
    "NAME_LENGTH": loading("1 to 200 printable", name="n" * past("NAME_LENGTH")),
    "LOG_ROWS": Case(lambda: read_logs([log(*[""] * 10)]), "limit of 9 lines", {"LOG_ROWS": 9}),
    "LOG_CHARACTERS": Case(
        lambda: read_logs([log("time,hall", "2025-01-01 00:00,20.5")]),
        "limit of 9 characters",
        {"LOG_CHARACTERS": 9},
    ),
    "LINE": Case(
        lambda: read_logs([sparse("log.csv", 10**10, b"x" * 20_000)]), "limit of 10,000 characters"
    ),
    "LOG_SENSORS": Case(
        lambda: read_logs([log(*(f"2025-01-01 00:00,M{n},ON" for n in range(10_001)))]),
        "10,001 sensors, and the limit is 10,000",
    ),
    "EPISODE_DAYS": Case(
        lambda: twice(logged("2025-03-01 00:00"), end="2025-02-15"), "at most 31 days"
    ),
    "REPLAY_HOURS": Case(
        lambda: write_episode(logged("2025-01-01 03:01"), "e"), "limit of 3 hours"
    ),
    "EPISODE_RESIDENTS": Case(
        lambda: write_episode(logged(), "e", residents=11), "from 1 to 10, not 11"
    ),
    "EPISODE_SPOTS": Case(lambda: write_episode(logged(), "e"), "limit is 0", {"EPISODE_SPOTS": 0}),
    "GUESSED_SENSORS": Case(lambda: dwellsim.learn(logged()), "at most 0", {"GUESSED_SENSORS": 0}),
    "TWIN_RESIDENTS": Case(
        lambda: dwellsim.learn(logged(), plan="s.json", residents=9), "from 1 to 8, not 9"
    ),
    "PLAN_PARTS": Case(lambda: imported(home("<wall/>" * 10_001)), "limit of 10,000 walls"),
    "ENTITIES": loading("at most 100,000 people", crowds=many(999, {"count": 100_000})),
    "FIELD_TILES": Case(
        lambda: dwellsim.load("evacuation"), "limit of 100. Name fewer", {"FIELD_TILES": 100}
    ),
    "THINGS": loading("at most 5,000,000 things", fleet=fleet(a={}, b={"count": limits.THINGS})),
    "PLACES": loading(
        "at most 500,000 places", fleet=fleet({"a": {}, "b": {"count": limits.PLACES}}, t={})
    ),
    "GATEWAYS": loading(
        "at most 1,000 gateways",
        fleet=fleet(t={"radio": {}})
        | {"lorawan": {"gateways": {"a": {}, "b": {"count": limits.GATEWAYS}}}},
    ),
    "FLEET_EVENTS_A_SECOND": loading(
        "limit is 10,000,000", fleet=fleet(t={"count": 10_001, "sensors": {"s": {"period": "1ms"}}})
    ),
    "STREET_TABLE": Case(streets, "limit of 100,000,000"),
    "MODELLED_PLACES": Case(modelled, "at most 3,000 subspaces"),
    "CALLS": Case(timetable, "limit of 10,000,000 calls"),
    "COUNTED_VALUES": loading(
        "does not make sense",
        fleet=fleet(t={"sensors": {"s": {"distribution": "binomial(100001, 0.5)"}}}),
    ),
    "ARCHIVE_BYTES": Case(lambda: imported(zipped(2, 500_000_001)), "limit of 1,000 MB"),
    "IFC_BYTES": Case(lambda: imported(zipped(1, past("IFC_BYTES"), "ifc")), "limit of 500 MB"),
    "ARCHIVE_FILES": Case(lambda: imported(zipped(past("ARCHIVE_FILES"))), "in 10,000 files"),
    "FEED_ROWS": Case(lambda: imported(bomb()), "limit of 2,000,000 rows"),
    "LEVELS": Case(lambda: imported(home(level("l", 0) * 201)), "limit of 200 levels"),
    "HOME_M2": Case(lambda: imported(home(shell(0, 0, 32_000, 32_000))), "100,000 square metres"),
    "DRAWING_BYTES": Case(
        lambda: imported(sparse("big.dxf", past("DRAWING_BYTES"))), "limit of 200 MB"
    ),
    "DRAWING_POINTS": Case(lambda: imported(lines_in_rows(1, 3_000, 3_000)), "5,000,000 points"),
    "WALL_LINES": Case(refuse_with_notes, "more than 50 lines of walls", {"WALL_LINES": 50}),
    "CROSSINGS": Case(
        lambda: imported(home(*(walls((0, n), (900, n), (n, 900), (n, 0)) for n in range(400)))),
        "more than 200,000 times",
    ),
    "TOPICS": Case(lambda: write_topics(old(), "t", count=past("TOPICS")), "1 to 10,000"),
    "HISTORY": Case(lambda: blank_web(old(), past("HISTORY")), "1 to 100,000"),
    "PLACED_DEVICES": Case(lambda: dwellsim.place("starter", sensors=201), "to 200"),
    "PLACED_RANGE_M": Case(lambda: dwellsim.place("starter", sensors=1, range_m=31), "30 metres"),
    "PLACING_SEEDS": Case(lambda: dwellsim.place("starter", sensors=1, seeds=101), "to 100"),
    "PLACING_DAYS": Case(lambda: dwellsim.place("starter", sensors=1, duration="91d"), "most 90d"),
    "DESCRIPTIONS": Case(lambda: asked(things_api(), "GET", "/things?limit=10001"), "to 10000"),
    "COPIES": Case(lambda: dwellsim.forecast(file(**_WATCHED), copies=2_001), "2,000"),
    "FORECAST_PLACES": loading(
        "at most 10,000 places",
        fleet=fleet({"dock": {"count": 10_001}}, t={}),
        forecast={"patterns": {"p": {"empty": "dock"}}},
    ),
    "HORIZON_INTERVALS": loading("1,000 of them", forecast=_PATTERN | {"horizon": "10010s"}),
    "READINGS_WAITING": Case(flooded_inbox, "'dropped': 3"),
    "LEARNED_VALUES": Case(examples_learned, "from 1 run", {"LEARNED_VALUES": 9}),
    "PREDICTOR_BYTES": Case(
        lambda: read_predictor(sparse("p.json", 10**10), None), "limit of 200,000,000 bytes"
    ),
    "RADIOS": loading(
        "at most 20,000 radios",
        plan=square(100, tile=0.5),
        crowds={"c": {"count": 20_001}},
        radios={"phone": {"type": "ble", "carrier": "c"}},
    ),
    "FIXED_MESH_RADIOS": loading(
        "at most 2,000 fixed radios",
        radios={f"r{n}": {"type": "zigbee", "hub": not n, "at": [n, 0]} for n in range(2_001)},
    ),
    "FRAMES_A_SECOND": loading(
        "limit is 1,000,000",
        plan=square(40, tile=0.5),
        crowds={"c": {"count": 1_001}},
        radios={
            "ap": {"type": "wifi", "hub": True, "at": "hall"},
            "phone": {"type": "wifi", "carrier": "c", "send": {"every": "1ms"}},
        },
    ),
    "ANSWER_BYTES": Case(
        endless_answer, "limit of 64,000,000 bytes", refusal=ProcessConnectionError
    ),
    "NODES": loading("limit of 1,000 nodes", nodes=many(999, {"count": 1_000, "models": ADC})),
    "ZONE_NODES": Case(
        lambda: dwellsim.load("agreement", settings={"healthy": 100, "faulty": 1}), "limit of 100"
    ),
    "MODELS": loading("at most 100", nodes={"n": {"models": many(101, ADC["a"])()}}),
    "TOPIC_LENGTH": loading("1 to 1,000 printable", mqtt={"base": "t" * past("TOPIC_LENGTH")}),
    "PAYLOAD_BYTES": loading(
        "at most 10,000", mqtt={"send": [{"at": "1s", "topic": "t", "payload": "p" * 10_001}]}
    ),
    "INPUTS_WAITING": Case(flooded_bridge, "3 ignored"),
    "CLIENTS": Case(clients, "limit of 3 clients", {"CLIENTS": 3}),
    "BOARD_BYTES": Case(deployed, "a board's 8,000 bytes"),
    "CORNERS": loading("at most 1,000", plan={"rooms": {"r": {"polygon": [[0, 0]] * 1_001}}}),
    "TILES": loading("the limit is 4,000,000", plan=square(100_000)),
    "WALL_TILES": loading(
        "longer than 2,000,000 tiles",
        plan=square(1_000, walls=[{"from": [0, n / 4], "to": [999, 999]} for n in range(1_800)]),
    ),
    "AREA_TILES": loading(
        "limit of 40,000,000 tiles",
        plan=square(500),
        sensors=many(2_000, {"type": "presence", "room": "hall"}),
    ),
    "YEARS": loading("limit of 100 years", duration="36526d"),
    "INSTRUCTIONS": Case(
        lambda: dwellsim.run(file(people=scripted("repeat(99999){repeat(99999){wait(0.001);}}"))),
        "1,000,000,000",
    ),
    "STEPS_A_SECOND": Case(
        lambda: dwellsim.run(file(people=scripted("repeat{chance(0){wait(1);}}")), duration="1s"),
        "goes round and round",
    ),
    "METRICS": loading("at most 100", metrics=many(101, "SELECT 1")),
    "BATCH_RUNS": Case(
        lambda: dwellsim.batch("starter", out="b", seeds=50_001, vary={"pace": [1, 2]}),
        "limit of 100,000",
    ),
    "VARIED": Case(lambda: dwellsim.batch("starter", out="b", vary=many(21, [1])()), "at most 20"),
    "WORKERS": Case(lambda: dwellsim.batch("starter", out="b", workers=1_025), "1,024"),
    "UPLOAD_BYTES": Case(
        lambda: asked(
            RequestGuards(None, None), "POST", "/", headers={"content-length": "200000001"}
        ),
        "limit of 200 MB",
    ),
    "LIVE_RUNS": Case(
        lambda: anyio.run(
            Runner(Workspace(Path.cwd()), AllowedHosts([])).start, RunOrder(scenario=file())
        ),
        "Stop one first",
        {"LIVE_RUNS": 0},
        HTTPException,
    ),
    "LINAC_SLOTS": Case(slots, "all 100 slots are taken"),
    "JOB_SECONDS": Case(late_job, "longer than the limit"),
    "QUERY_SECONDS": Case(
        lambda: check_metrics(load(metrics={"m": "SELECT sum(range) FROM range(1e15::BIGINT)"})),
        "limit of 0.1 s",
        {"QUERY_SECONDS": 0.1},
    ),
    "QUERY_BYTES": Case(
        lambda: answer("SELECT list(range) FROM range(1e10::BIGINT)"),
        "memory limit",
        {"QUERY_BYTES": 50_000_000},
    ),
    "QUERY_ROWS": Case(lambda: answer("FROM range(1e12::BIGINT)"), "['999']] more=True"),
    "PROBLEMS": loading("Stopped looking after 100 problems", people=many(500, {"at": "nowhere"})),
}
