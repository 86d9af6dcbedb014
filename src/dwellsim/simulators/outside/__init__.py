"""Simulators in other processes and on other machines; docs/how-to/cosim.md gives the protocol."""
