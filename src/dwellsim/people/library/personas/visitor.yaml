person: {role: visitor, needs_a_host: true, age: 60, speed: 0.95, spread: 0.5, irregular: 15min}
between: go_out
activities:
  visit: {start: [14:00, 15:30], lasts: [90min, 210min], days: [sun], chance: 0.8}
