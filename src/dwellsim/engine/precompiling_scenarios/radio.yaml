radios:
  hub: {type: wifi, hub: true, at: [0, 0]}
  station: {type: wifi, at: [1, 0], send: {every: 10s, size: 10}}
