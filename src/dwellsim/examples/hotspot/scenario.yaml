name: hotspot
about: People with phones walk round a Wi-Fi router, and turn back when they lose it.
duration: 10min
parameters:
  people: {default: 50, min: 1, max: 10000, about: Each carries a phone}
  size: {default: 160, min: 10, max: 900, about: The side of the square in metres}
  movement: {default: waypoint, choices: [waypoint, stand], about: How they move}
metrics:
  delivered: {sql: SELECT count(received) / count(*) FROM packets, about: The share of packets that arrive}
  delay_ms: {sql: SELECT 1000 * avg(epoch(received - time)) FROM packets, about: Their mean delay}
  disconnections: SELECT count(*) FROM links WHERE event = 'disconnected'
plan:
  rooms:
    square: {rect: [0, 0, $size, $size]}
crowds:
  walker:
    count: $people
    movement: $movement
    on:
      disconnected: {movement: go, to: router, after: "uniform(2s, 20s)", label: seek_signal}
      connected: {movement: $movement, after: 5s}
propagation: {exponent: 3, shadowing: 0}
radios:
  router: {type: wifi, hub: true, at: square}
  phone: {type: wifi, carrier: walker, send: {every: 1s, size: 100}}
