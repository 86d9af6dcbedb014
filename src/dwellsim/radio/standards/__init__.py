"""Radio standards: their base class, a file for each of ours, and the tables made from them."""

#: The key of the StandardCatalogue in the context in which a scenario is checked.
STANDARDS = "radio standards"
