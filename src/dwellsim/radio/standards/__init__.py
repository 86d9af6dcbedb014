"""Radio standards: their base class, a file for each of ours, and the tables made from them."""
