"""Spiked Wigner and IID matrices."""
