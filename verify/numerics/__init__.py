"""Roots, quadrature and correctly rounded results, in ball arithmetic. Nothing here knows a model."""
