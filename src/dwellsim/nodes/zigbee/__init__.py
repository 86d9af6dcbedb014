"""Zigbee2MQTT's dialect: a building's sensors and actuators as the devices of its bridge."""
