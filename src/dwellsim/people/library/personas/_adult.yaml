# What the adults have in common. Each persona gives its own times and weights.
activities:
  # Due during sleep, so it comes straight after.
  first_toilet: {do: toilet, label: toilet, start: 05:00, lasts: [90s, 4min], chance: 0.9, patience: 7h}
  toilet: {start: [08:00, 22:00], times: 5, lasts: [1min, 4min], interrupts: true}
  groom: {start: [07:30, 22:00], times: 3, lasts: [1min, 7min], chance: 0.6, interrupts: true}
  # To the bins, the post or the corner shop.
  step_out: {do: go_out, start: [09:00, 20:00], times: 3, lasts: [4min, 40min], chance: 0.22, rain: 0.6, trait: goes_out, optional: true}
  snack: {start: [14:30, 21:30], times: 2, lasts: [4min, 14min], chance: 0.35, interrupts: true, optional: true}
  laundry: {start: [09:00, 11:00], lasts: [5min, 14min], chance: 0.3, optional: true}
  hang_laundry: {after: laundry, start: [13:00, 15:00], lasts: [8min, 22min], chance: 0.98, patience: 5h, optional: true}
  ironing: {do: iron, label: iron, start: [15:00, 17:00], lasts: [15min, 45min], chance: 0.08, optional: true}
  daytime_tv: {do: watch_tv, label: watch_tv, weight: 1, start: [04:00, 18:00], lasts: [20min, 2h], optional: true}
  evening_tv: {do: watch_tv, label: watch_tv, weight: 3, start: [18:00, 03:59], lasts: [25min, 150min], optional: true}
  read: {weight: 1, lasts: [12min, 80min]}
  phone: {weight: 2, lasts: [5min, 40min]}
  relax: {weight: 1, lasts: [8min, 50min]}
  hobby: {weight: 1, start: [08:00, 22:00], lasts: [20min, 2h]}
  computer: {do: use_computer, label: use_computer, category: leisure, weight: 1, lasts: [15min, 2h], optional: true}
  tidy_up: {weight: 1, start: [06:00, 21:00], lasts: [5min, 25min], optional: true}
