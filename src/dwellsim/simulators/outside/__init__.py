"""Simulators in other processes and on other machines; see docs/reference/cosim-protocol.md."""
