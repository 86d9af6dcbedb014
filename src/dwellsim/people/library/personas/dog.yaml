person: {role: pet, speed: 0.9, spread: 0.3, irregular: 20min, restless: 1.5}
between: pet_sleep
activities:
  sleep: {do: pet_sleep, start: [22:00, 23:00], until: [05:45, 07:00]}
  eat: {do: pet_eat, start: [06:00, 20:00], times: 2, lasts: [1min, 4min]}
  nap: {do: pet_sleep, weight: 1, lasts: [15min, 110min]}
  prowl: {category: leisure, weight: 2.5, lasts: [4min, 25min]}
