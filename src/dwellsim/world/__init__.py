"""What the layers of a simulation share: their interface, topics, agents and recorders."""
