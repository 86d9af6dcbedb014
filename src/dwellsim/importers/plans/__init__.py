"""What all importers of floor plans share.

A reader turns its file into `building_parts`, and `convert.plan_scenario` does the rest.
Lengths are centimetres, a point is x + yj, and y runs down the page.
"""
