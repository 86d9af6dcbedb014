about: A servo turns a window blind to the angles that arrive by MQTT.
start: 2025-06-02 12:00
timezone: Europe/Copenhagen
duration: 1min

parameters:
  speed: {default: 20, min: 1, max: 600, about: How fast the servo turns in degrees a second}

plan:
  rooms:
    office: {rect: [0, 0, 4, 3]}
  windows:
    window: {at: [2, 0], width: 2}

sensors:
  lux: {type: illuminance, room: office, threshold: 0}

actuators:
  blind: {type: blind, window: window}

nodes:
  blind:
    models:
      control: {type: servo_control, input: {topic: office/blind/angle}, speed: $speed}
      servo: {type: servo_driver, input: control, pin: 18, works: blind}

mqtt:
  send:
    - {at: 3s, topic: office/blind/angle, payload: 40}
    - {at: 9s, topic: office/blind/angle, payload: 0}
    - {at: 13s, topic: office/blind/angle, payload: 30}
