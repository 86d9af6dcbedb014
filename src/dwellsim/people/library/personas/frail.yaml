like: retiree
person: {age: 86, speed: 0.45, spread: 0.8, irregular: 22min, up_at_night: 6, restless: 0.5}
without: [outing, step_out, errand, clean, ironing, computer]
activities:
  sleep: {start: [21:10, 21:50], until: [07:00, 07:30]}
  toilet: {times: 7, start: [08:00, 21:00], lasts: [4min, 9min]}
  shower: {start: [07:00, 07:30], lasts: [20min, 38min], chance: 0.35}
  dress: {start: [07:25, 07:45], lasts: [10min, 22min]}
  laundry: {chance: 0.15}
  shopping: {lasts: [35min, 80min], chance: 0.3, rain: 0.2}
  back_to_bed: {chance: 0.2}
  nap: {lasts: [40min, 2h], chance: 0.8}
  walk: {lasts: [12min, 35min], chance: 0.25, rain: 0.1}
  dinner: {lasts: [48min, 78min], chance: 0.3}
  evening_medicine: {do: take_medicine, label: take_medicine, start: [19:30, 20:30], lasts: [2min, 4min], chance: 0.9, interrupts: true, optional: true}
  brush_teeth: {start: [20:55, 21:20], lasts: [5min, 10min]}
  relax: {weight: 3}
  hobby: {weight: 0.4}
  tidy_up: {weight: 0.5}
