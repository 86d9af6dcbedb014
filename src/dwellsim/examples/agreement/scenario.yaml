about: Nodes with two noisy sensors each agree on one value, though some of them read 20 for 5.
duration: 2min

parameters:
  healthy: {default: 7, min: 0, max: 100, about: Nodes whose sensors read about 5}
  faulty: {default: 0, min: 0, max: 100, about: Nodes whose sensors read about 20}
  tolerate: {about: How many faulty nodes they allow for; by default under half}
  method: {default: brooks_iyengar, choices: [brooks_iyengar, marzullo, median, mean]}

# Section 3.3 of Alavi Fazel and Wainer, Sensors 24(23), 7784 (2024).
nodes:
  healthy:
    count: $healthy
    zone: lab
    models:
      left: {type: adc, value: 5, noise: 0.4, period: 1s}
      right: {type: adc, value: 5, noise: 0.4, period: 1s}
      wrapper: &wrapper {type: wrapper, input: [left, right], quantity: level, tolerance: 1}
      base: &base {type: base, input: wrapper, rounds: 10, faulty_nodes: $tolerate, method: $method}
  faulty:
    count: $faulty
    zone: lab
    models:
      left: {type: adc, value: 20, noise: 0.4, period: 1s}
      right: {type: adc, value: 20, noise: 0.4, period: 1s}
      wrapper: *wrapper
      base: *base
