"""Formulas as inert trees: reading them, and writing them out. Nothing here evaluates."""
