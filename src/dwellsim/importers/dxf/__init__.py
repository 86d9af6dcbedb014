"""Makes a plan of a DXF drawing, which has only lines and texts on layers."""
