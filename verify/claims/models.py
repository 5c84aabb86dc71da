"""The models that a claim can be about."""

from importlib import import_module

from verify.judge.claim import Claim
from verify.judge.model import Model
from verify.judge.statement import Statement

# Imported on first use, since most claims need neither and none needs both.
_HOMES = {"field": "verify.curie_weiss.observables", "noise": "verify.spiked.observables"}


def model_named(name: str) -> Model:
    model: Model = import_module(_HOMES[name]).MODEL
    return model


def statement_of(claim: Claim) -> Statement:
    name = next((name for name in _HOMES if getattr(claim, name)), None)
    return Statement(claim, model_named(name) if name else None)
