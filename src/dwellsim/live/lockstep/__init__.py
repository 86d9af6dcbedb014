"""Lock-step: a run holds its clock until the programs on its broker have answered."""
