"""Draws the pictures of a run's report as SVG, which is far quicker than Matplotlib."""
