"""Makes scenarios of other tools' plans and feeds."""
