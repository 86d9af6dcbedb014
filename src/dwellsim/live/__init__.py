"""Links to the real world: MQTT brokers, Home Assistant and boards."""
