"""Laplace integrals ∫ g·exp(−n·f), their minima and their asymptotic series."""
