"""What the studio draws, as plain data: a scenario's sketch, and a run's frames and charts."""
