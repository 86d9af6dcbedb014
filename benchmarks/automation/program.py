"""A motion light and a thermostat: `program.py PORT [echo] [bug]`, with a broker on 127.0.0.1.

With `echo` it answers the steps. With `bug` it goes on heating while the window is open.
"""

import json
import sys

import paho.mqtt.client as mqtt

ECHOES, HAS_BUG = "echo" in sys.argv, "bug" in sys.argv
known = {"illuminance": 1e9, "contact": "CLOSED", "temperature": 99}


def command(device, state):
    client.publish(f"zigbee2mqtt/actuators/{device}/set", json.dumps({"state": state}))


def on_connect(*_):
    client.subscribe("zigbee2mqtt/+")
    if ECHOES:
        client.subscribe("dwellsim/+/clock")


def on_message(client, userdata, message):
    if message.topic.endswith("/clock"):
        client.publish(f"{message.topic}/ack", message.payload)
    elif not message.topic.endswith("/status"):
        react(json.loads(message.payload))


def react(reading):
    known.update(reading)
    if reading.get("motion") == "ON" and known["illuminance"] < 50:
        command("hall_light", "ON")
    if reading.get("motion") == "OFF":
        command("hall_light", "OFF")
    if "contact" in reading or "temperature" in reading:
        is_airing = known["contact"] == "OPEN" and not HAS_BUG
        command("trv", 0 if is_airing or known["temperature"] > 21 else 1)


client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
client.on_connect, client.on_message = on_connect, on_message
client.connect("127.0.0.1", int(sys.argv[1]))
client.loop_forever()
