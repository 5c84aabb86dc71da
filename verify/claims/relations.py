"""A SymPy relation as the text of a claim, with what its symbols assume."""

from collections.abc import Iterable
from typing import TypeAlias

import sympy as sp
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom

from verify.errors import InputError
from verify.formulas.printer import to_text
from verify.formulas.values import with_exact_decimals
from verify.syntax.names import CONSTANTS

RelationLike: TypeAlias = str | Relational

_SIGNS = {
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}


def as_text(relation: RelationLike) -> str:
    if isinstance(relation, bool | BooleanAtom):
        raise InputError(
            f"this was already evaluated, to {relation}. Pass evaluate=False to Eq, Lt or Le, or write a text"
        )
    if not isinstance(relation, Relational):
        return relation  # what is not text is refused with the other options
    unreadable = [
        *relation.atoms(AppliedUndef, sp.core.numbers.ImaginaryUnit, sp.Dummy),
        *(s for s in relation.atoms(sp.Symbol) if s.name in CONSTANTS),
        *(i for i in relation.atoms(sp.Integral) if any(len(limit) < 3 for limit in i.limits)),
    ]
    if unreadable:
        raise InputError(f"{unreadable[0]} cannot stand in a claim about real numbers")
    left, right = (to_text(with_exact_decimals(side)) for side in relation.args)
    return f"{left} {relation.rel_op.replace('==', '=')} {right}"


def assumptions(relations: Iterable[RelationLike]) -> tuple[list[str], list[str]]:
    """The signs of their symbols, and the names of those that are whole."""
    symbols = sorted(
        {s for r in relations if isinstance(r, Relational) for s in r.free_symbols}, key=str
    )
    signs = (
        next((f"{s} {sign} 0" for name, sign in _SIGNS.items() if getattr(s, f"is_{name}")), None)
        for s in symbols
    )
    parities = [
        s
        for s in symbols
        if s.is_even or s.is_odd or s.is_prime or (s.is_rational and not s.is_integer)
    ]
    if parities:
        raise InputError(
            f"of what {parities[0]} assumes, a claim can use only its sign and that it is whole"
        )
    return list(filter(None, signs)), [s.name for s in symbols if s.is_integer]
