"""Many homes at once on one broker, for load tests of a back end."""

COPIES_FILE = "copies.json"
