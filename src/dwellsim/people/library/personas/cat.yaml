# A cat is also about at night.
person: {role: pet, speed: 0.7, spread: 0.3, irregular: 20min}
between: pet_sleep
activities:
  eat: {do: pet_eat, start: [04:30, 23:00], times: 4, lasts: [1min, 3min]}
  nap: {do: pet_sleep, weight: 1, lasts: [25min, 170min]}
  prowl: {category: leisure, weight: 1.6, lasts: [4min, 25min]}
