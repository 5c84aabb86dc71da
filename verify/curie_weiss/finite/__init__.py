"""Exact values at finite n. They are the evidence for the derivations, so they use none of them."""
