"""Studies: work that takes many runs to answer one question."""
