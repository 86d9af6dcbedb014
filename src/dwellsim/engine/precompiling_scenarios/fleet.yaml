fleet:
  spaces:
    town: {latitude: 0, longitude: 0}
  subspaces:
    bay: {count: 2, seats: 2}
  things:
    cart:
      count: 1
      sensors:
        gps: {property: location}
