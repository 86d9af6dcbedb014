"""Puts device logic into a scenario: nodes, their broker, the actuators, and expectations.

The models that also run on a board are in `dwellsim.devices`.
"""
