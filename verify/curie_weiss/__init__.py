"""The random-field Curie–Weiss model."""
