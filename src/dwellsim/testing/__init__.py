"""Tools for testing a program against a simulated home: a pytest fixture, and a clock for paho."""
