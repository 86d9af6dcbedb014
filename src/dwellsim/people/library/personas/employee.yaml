person: {role: staff, age: 40, speed: 1.2, spread: 0.6, irregular: 18min}
between: go_out
activities:
  work: {do: at_desk, start: [08:10, 08:50], until: [16:20, 17:40], days: weekdays, chance: 0.88, flexible: true}
  toilet: {start: [08:30, 17:00], times: 3, lasts: [2min, 5min], days: weekdays, chance: 0.9, interrupts: true, optional: true}
  coffee: {start: [08:30, 16:30], times: 3, lasts: [2min, 9min], days: weekdays, chance: 0.65, interrupts: true, optional: true}
  lunch: {do: packed_lunch, start: [11:45, 13:00], lasts: [20min, 50min], days: weekdays, chance: 0.65, trait: cooks, instead: go_out, meal: true, interrupts: true}
