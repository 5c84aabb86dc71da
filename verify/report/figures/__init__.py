"""Figures for papers. Each function returns a Matplotlib figure, and none touches pyplot's state."""
