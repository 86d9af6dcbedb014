about: Nodes are fed half a minute of recorded readings, agree on them, and work a motor.
duration: 30s

parameters:
  setpoint: {default: 25, min: 0, max: 50, about: In °C}

# Section 4.4.1 of Alavi Fazel and Wainer, Sensors 24(23), 7784 (2024). The readings are its Table 3.
nodes:
  t1:
    zone: room
    models:
      recorded: {type: replay, file: readings.csv, column: T1}
      adc: &poll {type: adc, input: recorded, period: 1s}
      wrapper: &celsius {type: wrapper, input: adc, quantity: temperature, tolerance: 2}
      temperature: &fuse {type: base, input: wrapper}
  t2:
    zone: room
    models:
      recorded: {type: replay, file: readings.csv, column: T2}
      adc: *poll
      wrapper: *celsius
      temperature: *fuse
  t3:
    zone: room
    models:
      recorded: {type: replay, file: readings.csv, column: T3}
      adc: *poll
      wrapper: *celsius
      temperature: *fuse
  air:
    zone: room
    models:
      recorded_a: {type: replay, file: readings.csv, column: CO2a}
      recorded_b: {type: replay, file: readings.csv, column: CO2b}
      a: {<<: *poll, input: recorded_a}
      b: {<<: *poll, input: recorded_b}
      wrapper: {type: wrapper, input: [a, b], quantity: co2, tolerance: 2}
      co2: *fuse
  hvac:
    zone: room
    models:
      zone: {type: listener, quantity: temperature}
      # The paper's control is 0.5 at 24.5 °C and -2 at 27 °C, which is a gain of 1 alone.
      pid: {type: pid, input: zone, setpoint: $setpoint, kp: 1, low: -10, high: 10}
      motor: {type: motor, input: pid, full: 5}
