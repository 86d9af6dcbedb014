"""`python -m dwellsim` is the `dwellsim` command."""

from dwellsim.cli import main

main()
