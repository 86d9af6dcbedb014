name: evacuation
about: 1,000 people leave a hall by four doors, as in test 9 of IMO MSC.1/Circ.1533.
parameters:
  people: {default: 1000, min: 1, max: 100000, about: A square metre holds four at the most}
  width: {default: 30, min: 25, max: 1000, about: Of the hall in metres}
  depth: {default: 20, min: 2, max: 1000, about: Of the hall in metres}
  exits:
    default: [north_west, north_east, south_west, south_east]
    about: The doors that are used
until: {empty: hall}
metrics:
  last_out_s: {sql: SELECT max(end_time - start_time) FROM activities, about: Until the hall is empty}
  half_out_s: {sql: SELECT median(end_time - start_time) FROM activities, about: Until half have left}
plan:
  rooms:
    hall: {rect: [0, 0, $width, $depth], material: concrete}
  doors:
    north_west: {at: [7.5, 0], width: 1}
    north_east: {at: [22.5, 0], width: 1}
    south_west: {at: [7.5, $depth], width: 1}
    south_east: {at: [22.5, $depth], width: 1}
crowds:
  guest:
    count: $people
    in: hall
    speed: uniform(0.97, 1.62)   # the guidelines' men of 30 to 50
    movement: leave
    to: $exits
