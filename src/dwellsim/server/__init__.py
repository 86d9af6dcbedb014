"""The REST API and the built studio. It parses, calls and answers."""
