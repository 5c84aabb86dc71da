"""The models that a claim can be about."""

from importlib import import_module

from verify.judge.claim import Claim
from verify.judge.statement import Statement

# Imported on first use, since most claims need neither and none needs both.
_HOMES = {"field": "verify.curie_weiss.observables", "noise": "verify.spiked.observables"}


def statement_of(claim: Claim) -> Statement:
    home = next((home for key, home in _HOMES.items() if getattr(claim, key)), None)
    return Statement(claim, import_module(home).MODEL if home else None)
