like: office_worker
person: {age: 38, speed: 1.1, spread: 0.9, irregular: 32min, weekend: 1.0, up_at_night: 0.5}
without: [work, back_to_bed]
activities:
  sleep: {start: [22:40, 23:20], until: [07:05, 07:35]}
  long_sleep: {start: [22:50, 23:50], until: [07:05, 07:45]}
  shower: {start: [06:55, 07:20], chance: 0.75}
  dress: {start: [07:15, 07:30]}
  breakfast: {start: [07:30, 08:00], chance: 0.85}
  morning_work: {do: desk_work, label: work, start: [08:20, 09:00], until: [11:50, 12:30], days: weekdays, flexible: true}
  laundry: {chance: 0.35}
  shopping: {days: weekend, optional: true}
  lunch: {start: [12:00, 12:50], chance: 0.9}
  afternoon_work: {do: desk_work, label: work, start: [13:00, 13:40], until: [16:00, 17:30], days: weekdays, flexible: true}
  nap: {days: weekend}
  outing: {optional: true}
  errand: {chance: 0.45, optional: true}
  exercise: {optional: true}
  night_out: {optional: true}
  brush_teeth: {start: [22:30, 22:55]}
