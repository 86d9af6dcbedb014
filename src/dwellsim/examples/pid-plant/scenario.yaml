about: A PID controller on a delayed second-order plant, with sound gains and with published ones.
duration: 150s

parameters:
  kp: {default: 0, min: 0, max: 100, about: The proportional gain of the node "tuned"}
  ki: {default: 0.04, min: 0, max: 100, about: Its integral gain}

# The plant and the gains 0.58 and 0.71 are from Alavi Fazel and Wainer, Sensors 24(23), 7784 (2024).
nodes:
  # 16 y'' + y' + y = x(t - 10), with gains that hold it.
  tuned:
    models:
      pid: {type: pid, input: plant, setpoint: 1, kp: $kp, ki: $ki, low: -1e9, high: 1e9}
      plant: {type: plant, input: pid, a: 16, b: 1, c: 1, delay: 10s}
  # The same plant with the published gains. It diverges.
  printed:
    models:
      printed_pid: {type: pid, input: printed_plant, setpoint: 1, kp: 0.58, ki: 0.71, low: -1e9, high: 1e9}
      printed_plant: {type: plant, input: printed_pid, a: 16, b: 1, c: 1, delay: 10s}
  # y'' + y' + 16 y, which is likely what was meant, is stable with them.
  swapped:
    models:
      pid: {type: pid, input: plant, setpoint: 1, kp: 0.58, ki: 0.71, low: -1e9, high: 1e9}
      plant: {type: plant, input: pid, a: 1, b: 1, c: 16, delay: 10s}
