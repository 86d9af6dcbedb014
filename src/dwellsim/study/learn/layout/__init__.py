"""Works out a plan for a home from its log alone.

The floor is a grid of square cells. Each has one motion sensor, or a few objects, or nothing.
`cells` finds them, `rooms` groups them, `arranging` orders those of one room, `placing` puts the
rooms side by side, and `drawing` writes the result as the data of a scenario. `sizes` has
the usual sizes of rooms and furniture.
"""

from dwellsim.study.learn.layout.drawing import guessed_plan

__all__ = ["guessed_plan"]
