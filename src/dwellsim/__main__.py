"""`python -m dwellsim` is the `dwellsim` command."""

from dwellsim.cli import main

if __name__ == "__main__":  # the server's job processes import this file
    main()
