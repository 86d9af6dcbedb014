"""Publishing into Mosquitto beside a bare paho loop, and how punctual a paced run is."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from paho.mqtt import client as paho

import dwellsim
from tests.brokers import Mosquitto

SENSORS, EACH = 50, 2_000
TOOLS = Path(__file__).parent.parent / ".tools" / "mosquitto"
SEARCHED = os.pathsep.join([str(TOOLS / "sbin"), str(TOOLS / "bin"), os.environ["PATH"]])


def ticking(folder):
    meter = {"type": "power", "period": "1s", "on_change": False}
    scenario = {"plan": {"rooms": {"r": {"rect": [0, 0, 2, 2]}}}, "duration": f"{EACH}s"}
    scenario["sensors"] = {f"s{n}": meter for n in range(SENSORS)}
    (folder / "tick.json").write_text(json.dumps(scenario))
    return folder / "tick.json"


def bare(port, qos):
    """Messages a second, with a payload made beforehand and paho's own network thread."""
    payload = '{"time":"2020-01-01T00:00:00.000000+00:00","sensor":"s0","seq":1000,"value":0,'
    payload += '"values":{"power":0},"cause":null}'
    client = paho.Client(paho.CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", port)
    client.loop_start()
    began = time.perf_counter()
    for number in range(SENSORS * EACH):
        sent = client.publish(f"dwellsim/tick/sensors/s{number % SENSORS}", payload, qos)
        if number % 1_000 == 999:  # or the message ids would run out
            sent.wait_for_publish()
    rate = SENSORS * EACH / (time.perf_counter() - began)
    client.disconnect()
    client.loop_stop()
    return rate


def ours(url, qos, scenario, folder):
    """Messages a second, for the whole call: loading, simulating and writing the run folder too."""
    began = time.perf_counter()
    link, out = dwellsim.Mqtt(url), tempfile.mkdtemp(dir=folder)
    run = dwellsim.run(scenario, link=link, settings={"mqtt.qos": qos}, out=out)
    return run.summary["mqtt"]["sent"] / (time.perf_counter() - began)


def lateness(broker, folder, scenario, speed, **settings):
    """Milliseconds from each reading's time to its arrival at mosquitto_sub, over a minute.

    The wall's origin is when the run said that it was online, just before its clock started.
    """
    command = [shutil.which("mosquitto_sub", path=SEARCHED), "-h", "127.0.0.1", "-p"]
    command += [str(broker.port), "-R", "-t", "+/+/status", "-t", "+/+/sensors/#", "-F", "%U %p"]
    link, out = dwellsim.Mqtt(broker.url), tempfile.mkdtemp(dir=folder)
    settings["mqtt.payload"] = "{unix}"
    with (folder / "arrivals").open("w") as file:
        listener = subprocess.Popen(command, stdout=file)
    try:
        time.sleep(0.5)
        minute = f"{60 * speed}s"
        run = dwellsim.run(
            scenario, link=link, speed=speed, duration=minute, settings=settings, out=out
        )
        time.sleep(0.5)
    finally:
        listener.terminate()
        listener.wait()
    arrivals = [line.split() for line in (folder / "arrivals").read_text().splitlines()]
    origin, start = float(arrivals[0][0]), run.start.timestamp()
    assert arrivals[0][1] == "online" and len(arrivals) == run.summary["readings"] + 2
    return sorted(
        1_000 * (float(wall) - origin - (float(unix) - start) / speed)
        for wall, unix in arrivals[1:-1]
    )


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        broker, scenario = (
            Mosquitto(shutil.which("mosquitto", path=SEARCHED), folder),
            ticking(folder),
        )
        try:
            print("| QoS | Ours, messages/s | Bare paho, messages/s | Ratio |\n|---|---|---|---|")
            for qos in (0, 1):
                turns = [
                    (ours(broker.url, qos, scenario, folder), bare(broker.port, qos))
                    for _ in range(3)
                ]
                mine, theirs = map(statistics.median, zip(*turns, strict=True))
                print(f"| {qos} | {mine:,.0f} | {theirs:,.0f} | {mine / theirs:.2f} |")
            print("\n| Paced for a minute | Readings | Median ms | 99 % ms | Within 20 ms |")
            print("|---|---|---|---|---|")
            for title, arguments, settings in (
                ("50 meters, each second", (scenario, 1), {}),
                (
                    "`apartment` from 06:30, speed 60",
                    ("apartment", 60),
                    {"start": "2025-03-03 06:30"},
                ),
                ("`smart-room`, speed 60", ("smart-room", 60), {}),
            ):
                late = lateness(broker, folder, *arguments, **settings)
                share = sum(abs(each) <= 20 for each in late) / len(late)
                figures = f"{late[len(late) // 2]:.1f} | {late[len(late) * 99 // 100]:.1f}"
                print(f"| {title} | {len(late):,} | {figures} | {share:.1%} |")
        finally:
            broker.stop()


if __name__ == "__main__":
    main()
