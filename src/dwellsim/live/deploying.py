"""Writes the files that run one node of a scenario on MicroPython."""

import ast
import copy
import inspect
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import dwellsim
from dwellsim.core import limits
from dwellsim.core.errors import InputError, RunError, SourceLocation, quoted, unknown
from dwellsim.core.extras import require
from dwellsim.core.options import Option
from dwellsim.devices.node import SIMULATED_BOARD
from dwellsim.live.access import BrokerAccess
from dwellsim.live.link import as_link
from dwellsim.live.pins import check_pins
from dwellsim.live.trial import try_on_micropython
from dwellsim.nodes.blueprints import Blueprint
from dwellsim.options.model import takes
from dwellsim.options.running import DeployOptions
from dwellsim.runs.writing import create_folder
from dwellsim.scenario import Scenario, load
from dwellsim.sensors.layer import SensorsLayer

WIFI_VARIABLE = "DWELLSIM_WIFI_PASSWORD"
_PACKAGE = Path(dwellsim.__file__).parent
#: Not the top __init__.py: it only lists the API, and would take 7 kB of a board's memory.
_COPIED = (
    *("core/__init__.py", "core/units.py", "core/values.py", "devs/*.py", "devices/*.py"),
    *("live/__init__.py", "live/board/*.py"),
    *("messages/__init__.py", "messages/sensing.py", "messages/mqtt.py"),
)
_ON_A_BOARD = {
    *("array", "binascii", "cmath", "collections", "errno", "gc", "hashlib", "heapq", "io"),
    *("json", "math", "os", "random", "re", "struct", "sys", "time"),
}
_MAIN = '''"""Starts the node. On a PC: micropython main.py [SECONDS]"""

import gc
import sys

gc.threshold(8_000)  # collecting often while it loads keeps a small heap in one piece
folder = sys.argv[0][: sys.argv[0].rfind("/") + 1] if sys.argv else ""
sys.path.insert(0, folder + "lib")
try:
    runtime = __import__("dwellsim.live.board.runtime", None, None, ["main"])
    runtime.main(folder, float(sys.argv[1]) if len(sys.argv) > 1 else None)
except Exception as error:
    if sys.platform != "esp32":
        raise
    import machine
    import time

    sys.print_exception(error)
    time.sleep(2)
    machine.reset()  # which also stops a motor that would otherwise run on
'''


class Deployment(NamedTuple):
    """The files that `deploy` wrote for a node."""

    path: Path
    #: The GPIO numbers of each of the node's models.
    pins: Mapping[str, list[int]]


@takes(DeployOptions)
def deploy(options: DeployOptions) -> Deployment:
    """Write one node's files for MicroPython on an ESP32.

    The node is first tried on MicroPython. `notify` gets a line that says whether it could be.
    """
    link = as_link(options.mqtt)
    if link.is_embedded:
        message = "a node needs the broker's address, as in mqtt://HOST:PORT."
        raise InputError.at(Option.MQTT, message)
    access = link.access()
    if options.copy is not None:
        require("board", Option.COPY)  # before the folder is written, which a second try would find
    if options.wifi is not None and access.address.host in ("127.0.0.1", "localhost", "::1"):
        message = "give the broker's address on the network that a board joins."
        raise InputError.at(Option.MQTT, message)
    scenario = load(options.scenario, settings=options.settings, plugins=options.plugins)
    folder = write_node_files(
        scenario, options.node, options.out, access, options.wifi, options.seed, options.notify
    )
    if options.copy is not None:
        copy_to_board(folder, options.copy)
    return Deployment(folder, scenario.nodes.nodes[options.node].pins)


def write_node_files(
    scenario: Scenario,
    node: str,
    out: str | Path,
    access: BrokerAccess,
    wifi: str | None = None,
    seed: int | None = None,
    notify: Callable[[str], object] = print,
) -> Path:
    """Make the new folder `out`. The model files in it are copies of those that are simulated."""
    checked_nodes, address = scenario.nodes, access.address
    if node not in checked_nodes.nodes:
        raise InputError.at(scenario.file, unknown("node", node, checked_nodes.nodes))
    if address.scheme.startswith("ws") or (address.secure and not access.ca_file):
        message = (
            f"a board takes mqtt://, or mqtts:// with the broker's authority in {Option.CA_FILE}."
        )
        raise InputError.at(Option.MQTT, message)
    if address.secure:
        access.tls()  # which checks the files
    blueprint = checked_nodes.nodes[node]
    check_pins(scenario.file, blueprint, required=wifi is not None)
    data, initial = _without_a_building(scenario, blueprint)
    files: dict[str, str | bytes] = {
        "main.py": _MAIN,
        "node.json": json.dumps(data, ensure_ascii=False),
    }
    if len(files["node.json"]) > limits.BOARD_BYTES:
        message = (
            f"{node} and its replayed rows take more than a board's {limits.BOARD_BYTES:,} bytes."
        )
        raise InputError.at(scenario.file, f"{message} Replay fewer rows, with `repeat`.")
    for pattern in _COPIED:
        for source in sorted(set(_PACKAGE.glob(pattern)) - {_PACKAGE / "devs/copying.py"}):
            files[f"lib/dwellsim/{source.relative_to(_PACKAGE).as_posix()}"] = source.read_bytes()
    kinds = {kind: _place_model(model, files) for kind, model in blueprint.kinds.items()}

    broker: dict[str, Any] = {"host": address.host, "port": address.port, "user": address.user}
    certificates: dict[str, bytes] = {}
    given = access.ca_file, access.cert_file, access.key_file or access.cert_file
    for key, file in zip(("ca", "cert", "key"), given, strict=True):
        broker[f"{key}_file"] = file and f"{key}.pem"
        certificates |= {f"{key}.pem": file.read_bytes()} if file else {}
    header = {"node": node, "scenario": scenario.name, "timezone": scenario.spec.timezone}
    seed = scenario.spec.seed if seed is None else seed
    settings = {
        "wifi": wifi,
        "broker": broker | {"tls": address.secure},
        "pins": blueprint.pins,
        "seed": seed,
        "status": checked_nodes.topics.status(node),
        "peers": [checked_nodes.topics.status(peer) for peer in sorted(blueprint.peers)],
        # A run drops the actuators of a node that is offline, though its pins stay as they were.
        "repeated": [
            checked_nodes.topics.command(actuator)
            for (model, _), actuator, _ in blueprint.works
            if model in blueprint.pins
        ],
        "run_status": checked_nodes.topics.own("status"),
        "kinds": kinds,
        "initial": initial,
        "header": header | {"start": scenario.spec.start.isoformat(), "seed": seed},
    }
    lines = (
        f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in settings.items()
    )
    files["settings.json"] = "{\n" + ",\n".join(lines) + "\n}\n"
    sources = {
        f"{kinds[kind][0]}.py": inspect.getfile(model)
        for kind, model in blueprint.kinds.items()
        if not kinds[kind][0].startswith("dwellsim.")
    }
    notify(try_on_micropython(scenario, blueprint, files, sources))
    secrets = {"wifi": os.environ.get(WIFI_VARIABLE) if wifi else None, "mqtt": access.password}
    files |= certificates | {
        "secrets.json": json.dumps(secrets, ensure_ascii=False),
        ".gitignore": "secrets.json\nkey.pem\ncert.pem\n",
    }
    return create_folder(Path(out), node, files, private=("secrets.json", "key.pem", "cert.pem"))


def copy_to_board(folder: Path, port: str) -> None:
    """`port` is as mpremote's `connect` takes it: a serial port, or auto."""
    names = sorted(path.name for path in folder.iterdir() if not path.name.startswith("."))
    command = [sys.executable, "-m", "mpremote", "connect", port, "cp", "-r", *names, ":"]
    if subprocess.run([*command, "+", "reset"], cwd=folder, check=False).returncode:
        raise RunError(f"mpremote could not copy to {quoted(port)}. The files are in {folder}.")


def _without_a_building(scenario: Scenario, blueprint: Blueprint) -> tuple[Any, list[Any]]:
    """The node's data for a board, and each port's value before its sensor's first reading.

    A sensor or actuator that has no pin is reached through the topics of a live run.
    """
    data, checked_nodes, initial = copy.deepcopy(blueprint.data), scenario.nodes, []
    payload, mounted = checked_nodes.mqtt.payload, {each.name: each for each in scenario.sensors}
    for sensor, quantity, target in blueprint.senses:
        sensed = checked_nodes.sensors[sensor]
        alone = len(sensed.properties) == 1 or "{property}" in checked_nodes.mqtt.topic
        keys = {"json": ["values", quantity], "value": [] if alone else [quantity]}.get(payload)
        if keys is None or "{sensor}" not in checked_nodes.mqtt.topic:
            if target[0] == SIMULATED_BOARD:
                continue
            raise InputError.at(
                scenario.file,
                f"a board reads {quoted(sensor)} by MQTT, unless an adc has a driver for it. That "
                "needs mqtt.payload to be json or value, and {sensor} in mqtt.topic.",
            )
        about = {
            "type": mounted[sensor].sensor.type,
            "room": scenario.layer(SensorsLayer).room_of(mounted[sensor]),
        }
        topic = checked_nodes.topics.sensor(sensor, about, quantity)
        data["subscribes"].append((topic, "value", keys, target))
        if sensed.properties[quantity] is not None:
            initial.append((target, sensed.properties[quantity]))
    for source, actuator, _ in blueprint.works:
        data["publishes"].append((source, checked_nodes.topics.command(actuator), False))
    return data, initial


def _place_model(model: type[Any], files: dict[str, str | bytes]) -> tuple[str, str]:
    """The names of a model's module on the board and of its class.

    If the model is the user's own, its file is added to `files`.
    """
    if model.__module__.startswith("dwellsim.devices."):
        return model.__module__, model.__name__
    source = Path(inspect.getfile(model))
    code, module = source.read_bytes(), f"own_{source.stem}".replace(".", "_")
    for line, name in _imports(ast.parse(code).body):
        path = f"lib/{name.replace('.', '/')}"
        if name not in _ON_A_BOARD and not {f"{path}.py", f"{path}/__init__.py"} & set(files):
            raise InputError.at(
                SourceLocation(str(source), line),
                f"a board has no module {name}. A model may import dwellsim.devs, "
                f"dwellsim.devices and: {', '.join(sorted(_ON_A_BOARD))}.",
            )
    if files.setdefault(f"lib/{module}.py", code) != code:
        raise InputError.at(str(source), "two plug-ins have this file name. Rename one.")
    return module, model.__name__


def _imports(statements: list[ast.stmt]) -> Iterator[tuple[int, str]]:
    """The line and module of each top-level import. Any under `if` or `def` is skipped."""
    for statement in statements:
        if isinstance(statement, ast.Import):
            yield from ((statement.lineno, alias.name) for alias in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            yield statement.lineno, statement.module or "."
