person: {role: staff, needs_a_host: true, age: 45, speed: 1.15, spread: 0.15, irregular: 8min}
between: go_out
activities:
  care: {start: [08:15, 09:15], lasts: [25min, 55min], days: weekdays}
