# The bell gives the times, so they hardly vary.
person: {role: visitor, age: 12, speed: 1.1, restless: 2.5}
between: go_out
activities:
  school: {do: at_desk, label: lesson, start: [07:45, 07:58], until: [14:30, 14:33], days: weekdays, chance: 0.95, flexible: true}
  morning_break: {do: playtime, label: break, category: leisure, start: [09:45, 09:46], lasts: [16min, 20min], days: weekdays, interrupts: true, patience: 10min}
  lunch: {do: packed_lunch, start: [11:45, 11:46], lasts: [15min, 22min], days: weekdays, meal: true, interrupts: true, patience: 20min}
  noon_break: {do: playtime, label: break, category: leisure, start: [12:08, 12:10], lasts: [17min, 20min], days: weekdays, interrupts: true, patience: 10min}
  toilet: {start: [08:00, 14:30], times: 2, lasts: [2min, 4min], days: weekdays, chance: 0.6, interrupts: true, optional: true}
