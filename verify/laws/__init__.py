"""Probability laws on the line: how they are named, checked and averaged over."""
