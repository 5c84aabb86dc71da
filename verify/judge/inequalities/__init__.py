"""Proofs of inequalities between normal forms."""
