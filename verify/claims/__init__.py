"""Claims as data, and the one judge that gives them their verdicts."""
