"""The layer that raises alerts, and sends them to people by radio."""
