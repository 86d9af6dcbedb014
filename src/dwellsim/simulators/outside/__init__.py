"""Simulators in other processes and on other machines; docs/cosim.md gives the protocol."""
