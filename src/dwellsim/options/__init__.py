"""One model of each command's options, which Python, the terminal and the server all use.

A model is a dataclass. Each field holds an option's default, and is annotated with its help and
its limits. The package imports next to nothing, because `dwellsim --help` loads all of it.
"""
