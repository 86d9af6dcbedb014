"""An outside simulator that counts what it is sent. Usage: visitor.py [MISHAP [PORT]]"""

import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

mishap, port = [*sys.argv[1:], None, None][:2]
source, sink = sys.stdin, sys.stdout
if port:
    with socket.create_server(("127.0.0.1", int(port))) as server:
        print("listening", flush=True)
        line = server.accept()[0]
    source, sink = line.makefile("r"), line.makefile("w")
grandchild = (
    subprocess.Popen(["sleep", "600"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    if mishap in ("hangs", "dies")
    else None
)
with Path("pids").open("a") as pids:
    print(os.getpid(), grandchild.pid if grandchild else "", file=pids)

due, seen = 0, {}
for request in map(json.loads, source):
    now, outputs = request["time"], []
    if request["op"] == "start":
        dice = random.Random(None if mishap == "gambles" else request["seed"])
    for entry in request.get("inputs", ()):
        kind = entry.get("sensor", entry["type"])
        seen[kind] = seen.get(kind, 0) + 1
    if request["op"] == "step":
        due = now + 10_000_000
        outputs = [{"type": "signal", "name": kind, "value": count} for kind, count in seen.items()]
        outputs.append({"type": "signal", "name": "dice", "value": dice.random()})
        outputs.append(
            {"type": "switch", "family": "light", "name": "bath", "on": dice.random() < 0.5}
        )
    if request["op"] == "step" and now >= 50_000_000:
        if mishap in ("dies", "killed"):
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(600 * (mishap == "hangs"))
        while mishap == "dawdles":
            print(" ", end="", file=sink, flush=True)
            time.sleep(0.1)
        due = now - 1 if mishap == "regresses" else due
        outputs[0] |= {"backdates": {"time": 1}, "invents": {"type": "flood"}}.get(mishap, {})
        if mishap in ("babbles", "refuses"):
            print("hello" if mishap == "babbles" else '{"error": "out of memory"}', file=sink)
    print(json.dumps({"next": due, "outputs": outputs}), file=sink, flush=True)
