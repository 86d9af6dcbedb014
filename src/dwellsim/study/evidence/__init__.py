"""What a log or a run shows of a home, as arrays. `compare`, `episode` and `learn` read it here.

Only `spots` needs a plan, and only `motion` and `spots` are about one type of sensor.
"""
