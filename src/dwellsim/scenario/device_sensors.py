"""Adds the sensors that a device holds although the scenario does not list them.

A thermostat has a thermometer. In Zigbee2MQTT's dialect, a product also has all that the real one
measures, such as a motion sensor's light meter, and a device that can fail reports every hour.
"""

from collections.abc import Iterator, Mapping

from dwellsim.core.errors import Problems, quoted
from dwellsim.core.units import HOUR
from dwellsim.nodes.zigbee.models import MODELS, THERMOSTAT
from dwellsim.scenario.checking import place_objects
from dwellsim.scenario.spec import ScenarioSpec
from dwellsim.sensors.gauges import Gauge
from dwellsim.sensors.gauges.air import HumiditySensor, IlluminanceSensor, TemperatureSensor
from dwellsim.sensors.kinds import Sensor
from dwellsim.sensors.mounting import mount
from dwellsim.space import Placer, lay_out
from dwellsim.space.fixtures import Fixtures
from dwellsim.space.footprints import room_holding
from dwellsim.space.layout import NO_ROOM

_KINDS = {kind.type_name(): kind for kind in (TemperatureSensor, HumiditySensor, IlluminanceSensor)}
#: The device that needs a sensor, that sensor's type, and its keys.
_Part = tuple[str, str, Mapping[str, object]]


def with_device_sensors(spec: ScenarioSpec, problems: Problems) -> ScenarioSpec:
    """The spec with those sensors, each named DEVICE_TYPE. One that has them stays as it is."""
    parts = [
        *_thermometers(spec),
        *(_parts_of_products(spec, problems) if spec.mqtt.zigbee2mqtt else ()),
    ]
    if not (parts or spec.mqtt.zigbee2mqtt):
        return spec
    sensors = dict(spec.sensors)
    present = {(sensor.device or name, sensor.type) for name, sensor in sensors.items()}
    for device, kind, keys in parts:
        if (device, kind) in present:
            continue
        present.add((device, kind))
        if (name := f"{device}_{kind}") in sensors:
            advice = f"Give it `device: {device}` to make it that one, or rename it."
            message = f"{quoted(device)} holds a {kind} sensor of this name. {advice}"
            problems.add(("sensors", name), message)
            continue
        given = {"type": kind, "device": device, **keys}
        installed = {"installed": given.pop("installed")}
        sensors[name] = _KINDS[kind].model_validate(given).model_copy(update=installed)
    if spec.mqtt.zigbee2mqtt:
        sensors |= _reporting_hourly(sensors, has_radios=bool(spec.radios))
    return spec.model_copy(update={"sensors": sensors, **_radios_for(spec, sensors)})


def _thermometers(spec: ScenarioSpec) -> Iterator[_Part]:
    for name, actuator in spec.actuators.items():
        if actuator.type == "thermostat" and actuator.room in spec.plan.rooms:
            keys = {"room": actuator.room, "product": THERMOSTAT, "installed": actuator.installed}
            yield name, "temperature", keys


def _parts_of_products(spec: ScenarioSpec, problems: Problems) -> Iterator[_Part]:
    models = {n: MODELS.get(getattr(s, "product", "")) for n, s in spec.sensors.items()}
    parts = {name: model.parts for name, model in models.items() if model and model.parts}
    for name, room in _rooms_of(
        spec, {name: spec.sensors[name] for name in parts}, problems
    ).items():
        sensor = spec.sensors[name]
        silences = [each for each in sensor.faults if each.type == "dropout" and not each.every]
        for kind, keys in parts[name].items():
            shared = {"room": room, "installed": sensor.installed, "faults": silences}
            yield sensor.device or name, kind, {**keys, **shared}


def _rooms_of(
    spec: ScenarioSpec, sensors: Mapping[str, Sensor], problems: Problems
) -> dict[str, str]:
    """The room of each that is in one. The plan is laid out only if one of them names none."""
    if all(sensor.room in spec.plan.rooms for sensor in sensors.values()):
        return {name: str(sensor.room) for name, sensor in sensors.items()}
    reported_later = Problems(problems.locate)
    if (layout := lay_out(spec.plan, reported_later)) is None:
        return {}
    placer = Placer(layout, reported_later)
    fixtures = Fixtures.of(spec.plan, layout, place_objects(spec.plan, placer))
    mounted = mount(sensors, placer, fixtures, (), spec.actuators)
    numbers = {each.name: room_holding(layout, each.footprint) for each in mounted}
    return {name: list(layout.rooms)[n] for name, n in numbers.items() if n != NO_ROOM}


def _reporting_hourly(sensors: Mapping[str, Sensor], has_radios: bool) -> dict[str, Sensor]:
    """The first gauge of each device that can fail and has no period, with one."""
    covered = {s.device or name for name, s in sensors.items() if getattr(s, "period", None)}
    found: dict[str, Sensor] = {}
    for name, sensor in sensors.items():
        can_fail = has_radios or sensor.faults or getattr(sensor, "product", None)
        if can_fail and isinstance(sensor, Gauge) and (sensor.device or name) not in covered:
            covered.add(sensor.device or name)
            found[name] = sensor.model_copy(update={"period": HOUR})
    return found


def _radios_for(spec: ScenarioSpec, sensors: Mapping[str, Sensor]) -> dict[str, object]:
    """The section `radios`, in which each new sensor is listed beside the others of its device."""
    new = {name: sensor.device for name, sensor in sensors.items() if name not in spec.sensors}
    radios = dict(spec.radios)
    for name, radio in radios.items():
        devices = {sensors[each].device or each for each in radio.sensors if each in sensors}
        if more := [sensor for sensor, device in new.items() if device in devices]:
            radios[name] = radio.model_copy(update={"sensors": [*radio.sensors, *more]})
            new = {sensor: device for sensor, device in new.items() if sensor not in more}
    return {"radios": radios} if radios else {}
