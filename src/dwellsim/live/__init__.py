"""Connects runs to the real world: MQTT brokers, Home Assistant, HTTP, mosaik and boards."""
