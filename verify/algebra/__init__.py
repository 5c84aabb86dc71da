"""Exact algebra in a normal form that decides: each rewriting is made only where it is valid.

Where a step would need a sign or a side condition that cannot be shown, `Undecided` is raised.
"""
