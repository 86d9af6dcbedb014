import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import dwellsim
from dwellsim.devs import CopyError, Simulator
from dwellsim.scenario import World
from dwellsim.simulators.outside.process import OutsideProcess
from tests.brokers import free_port, until
from tests.homes import HOME, all_rows, flat, seconds

PROGRAM = [sys.executable, str(Path(__file__).with_name("visitor.py"))]
SCRIPT = "repeat(4) { goto(bath); use(shower) { wait(9); } goto(bed); wait(9); }"


def visitor(*words):
    return shlex.join([*PROGRAM, *words])


def home(wants="sensors: pir"):
    return flat(
        SCRIPT, HOME + f"duration: 100s\nsimulators:\n  guest: {{type: outside, {wants}}}\n"
    )


def run(*places, **options):
    return dwellsim.run(home(), cosim={"guest": places}, **options)


def alive():
    states = [Path("/proc", pid, "stat") for pid in Path("pids").read_text().split()]
    return [stat for stat in states if stat.exists() and " Z " not in stat.read_text()]


@pytest.mark.parametrize(
    ("wants", "kinds"),
    [("sensors: pir", {"pir"}), ("listens: [movement, switches]", {"move", "switch"}), ("", set())],
)
def test_it_is_sent_only_what_it_asks_for(wants, kinds):
    done = dwellsim.run(home(wants), cosim={"guest": visitor()})
    counts = dict(
        seconds(done, "SELECT port, max(value) FROM signals WHERE model = 'guest' GROUP BY port")
    )
    assert set(counts) == kinds | {"dice"}
    if "pir" in kinds:
        assert [counts["pir"]] == seconds(
            done, "SELECT count(*) FROM readings WHERE sensor = 'pir' AND t(time) < 90"
        )
    assert not alive()


def test_spares_take_over_from_one_that_is_killed_or_hangs_and_the_tables_are_the_same():
    whole = run(visitor())
    broken = run(visitor("dies"), "./absent", visitor("hangs"), visitor(), cosim_timeout_s=3)
    assert all_rows(broken) == all_rows(whole)
    assert len(broken.summary["lost"]["guest"]) == 3
    until(lambda: not alive(), 5)


def test_one_at_a_host_and_port_can_be_lost_and_replaced_too():
    ports, servers = [str(free_port()), str(free_port())], []
    try:
        for mishap, port in zip(("killed", "none"), ports, strict=True):
            servers.append(subprocess.Popen([*PROGRAM, mishap, port], stdout=subprocess.PIPE))
            servers[-1].stdout.readline()
        assert all_rows(run(*(f"tcp://127.0.0.1:{port}" for port in ports))) == all_rows(
            run(visitor())
        )
    finally:
        for server in servers:
            server.kill()
            server.communicate()


def test_a_spare_that_answers_differently_is_not_trusted():
    with pytest.raises(dwellsim.RunError, match="answered an earlier request differently"):
        run(visitor("dies"), visitor("gambles"))


@pytest.mark.parametrize(
    ("mishap", "complaint"),
    [
        ("dies", "was killed by signal 9"),
        ("hangs", "gave no answer within 3 s"),
        ("dawdles", "gave no answer within 3 s"),
        ("babbles", 'sent "hello", which is not a JSON object'),
        ("invents", "makes no sense"),
        ("refuses", "out of memory"),
        ("regresses", "its next event is in the past"),
        ("backdates", "sent an event into the past"),
    ],
)
def test_with_no_spare_a_failure_names_it_and_leaves_the_run_so_far_and_no_child(mishap, complaint):
    with pytest.raises(dwellsim.RunError, match='simulator "guest" failed at 50 s') as caught:
        run(visitor(mishap), out="r", cosim_timeout_s=3)
    assert complaint in str(caught.value)
    so_far, query = dwellsim.open_run("r"), "FROM readings WHERE t(time) < 50 ORDER BY ALL"
    assert not so_far.complete and "guest" in so_far.caveat()
    assert seconds(so_far, query) == seconds(run(visitor()), query) != []
    until(lambda: not alive(), 5)


@pytest.mark.parametrize(
    ("cosim", "complaint"),
    [
        ({}, "cosim={'guest': 'COMMAND'}"),
        ({"guest": "x", "gust": "x"}, 'Did you mean "guest"?'),
        ({"guest": "tcp://127.0.0.1"}, "tcp://HOST:PORT"),
        ({"guest": "x", "radio": "ns3"}, "no radios"),
    ],
)
def test_a_scenario_starts_nothing_that_the_command_line_does_not_name(cosim, complaint):
    with pytest.raises(dwellsim.InputError) as caught:
        dwellsim.run(home(), cosim=cosim)
    assert complaint in str(caught.value)
    assert not Path("runs").exists()


def test_it_refuses_to_be_copied():
    world = World(dwellsim.load(home()), 0, partners={"guest": OutsideProcess("guest", ["x"], 1)})
    with pytest.raises(CopyError, match="guest cannot be copied"):
        Simulator(world).copy()
