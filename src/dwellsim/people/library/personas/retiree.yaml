# Fitted to retired couples of 65 and over in the American Time Use Survey.
like: _adult
person: {age: 73, speed: 0.85, spread: 1.0, irregular: 32min, weekend: 0.1, up_at_night: 2, restless: 0.8}
activities:
  sleep: {start: [21:45, 22:25], until: [06:50, 07:20]}
  shower: {start: [06:45, 07:20], lasts: [12min, 26min], chance: 0.7}
  dress: {start: [07:10, 07:30], lasts: [5min, 12min], chance: 0.95}
  breakfast: {start: [07:25, 08:20], lasts: [22min, 44min], chance: 0.95, meal: true}
  take_medicine: {start: [08:20, 09:10], lasts: [1min, 3min], chance: 0.95, optional: true}
  air_bedroom: {start: [08:30, 10:00], lasts: [5min, 12min], chance: 0.5, rain: 0.3, optional: true}
  shopping: {do: go_out, start: [09:30, 11:00], lasts: [45min, 2h], days: [tue, fri], chance: 0.9, rain: 0.7, trait: goes_out, optional: true}
  errand: {do: go_out, start: [09:00, 11:30], lasts: [15min, 100min], chance: 0.5, rain: 0.6, trait: goes_out, patience: 30min, optional: true}
  clean: {start: [09:30, 11:00], lasts: [30min, 90min], days: [mon, thu], chance: 0.8}
  lunch: {do: cooked_lunch, start: [11:50, 13:10], lasts: [36min, 66min], chance: 0.35, trait: cooks, instead: lunch, meal: true}
  nap: {start: [12:30, 16:00], lasts: [25min, 90min], chance: 0.27}
  back_to_bed: {do: nap, label: nap, start: [08:15, 10:30], lasts: [40min, 150min], chance: 0.06, patience: 10min}
  outing: {do: go_out, start: [13:00, 14:30], lasts: [90min, 4h], chance: 0.25, rain: 0.7, trait: goes_out, optional: true}
  walk: {do: go_out, start: [14:20, 16:20], lasts: [25min, 75min], chance: 0.55, rain: 0.25, dark: 0.3, trait: goes_out, patience: 30min, optional: true}
  drink: {start: [10:00, 17:00], times: 2, lasts: [4min, 8min], chance: 0.7, interrupts: true}
  dinner: {start: [16:40, 18:10], lasts: [52min, 86min], chance: 0.85, trait: cooks, instead: quick_dinner, meal: true}
  wash_dishes: {start: [18:10, 19:00], lasts: [8min, 18min], chance: 0.85, optional: true}
  watch_tv: {start: [19:00, 20:00], lasts: [70min, 150min], chance: 0.6, flexible: true, optional: true}
  brush_teeth: {start: [21:35, 22:00], lasts: [3min, 7min], chance: 0.97}
  daytime_tv: {weight: 4}
  evening_tv: {weight: 7}
  read: {weight: 2}
  phone: {weight: 1}
  hobby: {weight: 1.3}
  computer: {weight: 0.6}
