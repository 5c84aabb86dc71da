"""Symbolic-numeric verification of formulas for random-field spin models and spiked matrices."""

from importlib import import_module
from typing import TYPE_CHECKING

from verify.errors import InputError, Undecided

if TYPE_CHECKING:
    from verify.claims.ledger import audit
    from verify.curie_weiss.constants import field_constants
    from verify.formulas.parser import parse
    from verify.laws.adapters import as_law
    from verify.numerics.quantity import Quantity
    from verify.spiked.constants import noise_constants

# Imported on first use, so that `spinverify --help` does not wait for SymPy.
_HOMES = {
    "Quantity": "verify.numerics.quantity",
    "as_law": "verify.laws.adapters",
    "audit": "verify.claims.ledger",
    "field_constants": "verify.curie_weiss.constants",
    "noise_constants": "verify.spiked.constants",
    "parse": "verify.formulas.parser",
}

__all__ = [
    "InputError",
    "Quantity",
    "Undecided",
    "as_law",
    "audit",
    "field_constants",
    "noise_constants",
    "parse",
]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
