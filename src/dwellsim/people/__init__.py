"""People: their scripts and routines, how they walk, and the items that they carry."""
