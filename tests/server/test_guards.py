"""What a request cannot do."""

import socket

import anyio
import httpx
import pytest
from fastapi import HTTPException

import dwellsim
from dwellsim.core import limits
from dwellsim.server import job_queues
from dwellsim.server import sql as questions
from dwellsim.server.allowed_hosts import AllowedHosts
from dwellsim.server.orders import RunOrder
from dwellsim.server.runner import Runner
from dwellsim.server.serving import token_for
from dwellsim.server.workspace import Workspace
from tests.servers import Server


def test_it_listens_on_loopback(server):
    assert server.address.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "127.0.0.1.example"},
        {"host": "rebound.example@127.0.0.1"},
        {"origin": "http://elsewhere.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
    ],
)
def test_another_host_or_origin_is_refused(server, headers):
    assert server.api.get("scenarios", headers=headers).status_code == 403
    assert server.api.post("simulation/input", headers=headers).status_code == 403


def test_any_address_but_loopback_gets_a_token(monkeypatch):
    monkeypatch.delenv("DWELLSIM_TOKEN", raising=False)
    assert [token_for(host) for host in ("127.0.0.1", "localhost", "::1")] == [None] * 3
    tokens = {token_for(host) for host in ("0.0.0.0", "::", "192.0.2.1", "lab.example", "")}
    assert len(tokens) == 5 and all(len(token) >= 32 for token in tokens)


def test_with_a_token_nothing_is_answered_without_it(tmp_path):
    with Server(tmp_path, env={"DWELLSIM_TOKEN": "sesame"}) as server:
        for path in (server.address, "scenarios", "system/ping", f"{server.address}?token=open"):
            assert server.api.get(path).status_code == 401
        assert server.api.get("runs", headers={"authorization": "Bearer open"}).status_code == 401
        assert server.api.get("runs", headers={"authorization": "Bearer sesame"}).json() == []
        let_in = server.api.get(f"{server.address}?token=sesame")
        assert "httponly" in let_in.headers["set-cookie"].lower()
        assert server.get("runs") == []


def test_the_page_may_load_nothing_from_elsewhere(server):
    policy = server.api.get(server.address).headers["content-security-policy"]
    assert policy.startswith("default-src 'self';") and "frame-ancestors 'none'" in policy


def test_a_request_past_the_limit_is_refused_before_it_is_read(server):
    address = httpx.URL(server.address)
    head = f"Host: {address.host}\r\nContent-Length: {limits.UPLOAD_BYTES + 1}\r\n\r\n"
    with socket.create_connection((address.host, address.port), timeout=30) as line:
        line.sendall(f"POST /api/imports HTTP/1.1\r\n{head}".encode())
        assert line.recv(12) == b"HTTP/1.1 413"


def test_nothing_outside_the_workspace_is_read_or_written(server, tmp_path):
    (tmp_path / "scenario.yaml").write_text("about: secret")
    id = server.post("scenarios", name="../../walled")["id"]
    assert id == "walled"
    (server.folder / "linked").symlink_to(tmp_path)
    (server.folder / id / "linked.yaml").symlink_to(tmp_path / "scenario.yaml")
    assert "secret" not in server.api.get("scenarios").text
    for name in ("linked.yaml", "..%2Fscenario.yaml", "..%5Cx.yaml", "x.py", ".x.yaml", "x%00.ail"):
        path = f"scenarios/{id}/files/{name}"
        assert server.api.get(path).is_client_error
        assert server.api.put(path, content="x").is_client_error
    for scenario in ("linked", str(tmp_path), str(tmp_path / "scenario.yaml"), ".."):
        assert server.api.post("runs", json={"scenario": scenario}).status_code == 404
    asked = {"scenario": "example:starter", "settings": {"script": str(tmp_path / "scenario.yaml")}}
    assert "outside the scenario's folder" in server.api.post("runs", json=asked).json()["message"]
    assert (tmp_path / "scenario.yaml").read_text() == "about: secret"


def test_a_request_can_load_no_plug_in_and_start_no_program(server, tmp_path):
    (tmp_path / "plug.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for more, status in (
        ({"plugins": [str(tmp_path / "plug.py")]}, 422),
        ({"script": str(tmp_path / "plug.py")}, 422),
        ({"cosim": {"radio": [f"touch {tmp_path / 'ran'}"]}}, 403),
        ({"cosim": {"radio": ["ns3"]}}, 403),
    ):
        answer = server.api.post("runs", json={"scenario": "example:hotspot"} | more)
        assert answer.status_code == status
    assert not (tmp_path / "ran").exists()


def test_a_run_may_reach_only_loopback_and_what_was_allowed():
    reach = AllowedHosts(["Broker.example:1883", "tcp://lab.example:5000"])
    for url in ("embedded", "mqtt://127.0.0.1:1", "ws://[::1]", "mqtt://me@broker.example"):
        reach.check_broker(url)
    for where in ("tcp://localhost:5000", "tcp://lab.example:5000"):
        reach.check_simulator(where)
    for check, where in (
        (reach.check_broker, "mqtt://broker.example:1884"),
        (reach.check_broker, "mqtt://127.0.0.1.example"),
        (reach.check_broker, "mqtt://me@127.0.0.1"),  # it would be sent the server's password
        (reach.check_simulator, "tcp://lab.example:5001"),
    ):
        with pytest.raises(HTTPException, match="--allow"):
            check(where)


def test_a_broker_that_needs_allowing_is_refused_before_a_run_starts(server):
    asked = {"scenario": "example:starter", "mqtt": "mqtt://me@127.0.0.1:1"}
    assert "--allow 127.0.0.1:1" in server.api.post("runs", json=asked).json()["message"]


def test_sql_reads_the_runs_tables_and_nothing_else(server, tmp_path):
    id, secret = server.run("starter"), tmp_path / "secret.csv"
    secret.write_text("word\nsesame\n")
    (part, *_) = (server.folder / "runs" / id / "readings").iterdir()
    before = part.read_bytes()
    for sql in (
        f"FROM '{secret}'",
        f"FROM read_text('{secret}')",
        f"FROM glob('{tmp_path}/*')",
        f"COPY (SELECT 1) TO '{part}'; SELECT 1",
        f"ATTACH '{tmp_path}/new.db'; SELECT 1",
        f"SET enable_external_access = true; FROM '{secret}'",
        "SET memory_limit = '100GB'; SELECT 1",
        f"LOAD '{secret}'; SELECT 1",
        "COPY (SELECT 1) TO (current_setting('temp_directory') || '/proc/x.csv'); SELECT 1",
    ):
        answer = server.api.post(f"runs/{id}/sql", json={"sql": sql})
        assert answer.status_code == 422 and "sesame" not in answer.text
        assert "disabled" in answer.text or "locked" in answer.text
    assert part.read_bytes() == before and list(tmp_path.iterdir()) == [secret]
    server.post(f"runs/{id}/sql", sql="DROP VIEW readings; SELECT 1")
    assert server.post(f"runs/{id}/sql", sql="FROM readings LIMIT 1")["rows"]


def test_queries_whose_askers_have_gone_hold_up_nobody(server):
    path = f"runs/{server.run('starter', duration='1min')}/sql"
    endless = {"sql": "SELECT count(*) FROM range(100000000000000) WHERE hash(range) = 9"}
    for _ in range(4):
        with pytest.raises(httpx.ReadTimeout):
            server.api.post(path, json=endless, timeout=0.3)
    assert server.api.post(path, json={"sql": "SELECT 1; -- done"}, timeout=40).json()["rows"] == [
        ["1"]
    ]


def test_a_query_is_cut_off_at_its_limits_of_time_and_memory(monkeypatch):
    folder = dwellsim.run("starter", duration="1min").path
    greedy = "SELECT max(repeat('x', 5000000) || range) FROM range(2000)"
    with pytest.raises(dwellsim.RunError, match=r"(?i)memory"):
        anyio.run(job_queues.QUERIES.run, questions.answer, folder, greedy, [])
    monkeypatch.setattr(job_queues.QUERIES, "seconds", 0.1)
    with pytest.raises(dwellsim.RunError, match="longer than the limit"):
        anyio.run(
            job_queues.QUERIES.run,
            questions.answer,
            folder,
            "SELECT sum(range) FROM range(1e15::BIGINT)",
            [],
        )


def test_no_more_runs_go_on_at_once_than_the_limit(monkeypatch, tmp_path):
    monkeypatch.setattr(limits, "LIVE_RUNS", 0)
    runner = Runner(Workspace(tmp_path), AllowedHosts([]))
    with pytest.raises(HTTPException, match="Stop one first"):
        anyio.run(runner.start, RunOrder(scenario=tmp_path))


def test_text_that_no_file_can_hold_is_refused(server):
    body = b'{"scenario": "example:starter", "duration": "\\ud800"}'
    answer = server.api.post("runs", content=body, headers={"content-type": "application/json"})
    assert answer.status_code == 422


def test_a_run_with_a_link_out_is_refused_and_a_damaged_one_spoils_no_other(server, tmp_path):
    linked, damaged = (
        dwellsim.run("starter", duration="1h", out=server.folder / n).path for n in ("ln", "torn")
    )
    (linked / "scenario.yaml").rename(tmp_path / "outside.yaml")
    (linked / "scenario.yaml").symlink_to(tmp_path / "outside.yaml")
    assert server.api.get("runs/top:ln/stage").status_code == 403
    next((damaged / "positions").iterdir()).write_bytes(b"torn")
    assert "damaged" in server.api.get("runs/top:torn/frame").json()["message"]
    (damaged / "run.json").write_text(
        (damaged / "run.json").read_text().replace('"people": {', '"people": {"x": 1, ')
    )
    assert {run["id"]: run["status"] for run in server.get("runs")}["top:torn"] == "failed"
