"""How alike two runs or logs are."""
