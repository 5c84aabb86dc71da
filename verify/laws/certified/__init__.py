"""Means over the catalogue's densities, as true enclosures with the tails included."""
