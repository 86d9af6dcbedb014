"""Prints the server's OpenAPI document, for generate.js."""

import json

from dwellsim.server.app import api

print(json.dumps(api().openapi()))
