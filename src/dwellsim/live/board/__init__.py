"""What a node needs to run on MicroPython in place of the simulation: pins, clock and transport."""
