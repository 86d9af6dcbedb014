plan:
  rooms:
    room: {rect: [0, 0, 4, 4]}
  objects:
    bed: {rect: [0, 0, 1, 1]}
sensors:
  air: {type: temperature, room: room}
people:
  ada: {at: room, script: "goto(bed); wait(90);"}
