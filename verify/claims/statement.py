"""A claim's text, read into relations between expressions."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sympy as sp

from verify.claims.claim import Claim
from verify.claims.models import DENSITY, MODELS, Model
from verify.formulas.parser import Reader, subtrees
from verify.formulas.vocabulary import FUNCTIONS, OPERATORS, symbol

_SIGNS_ALLOWED = {
    "=": {0}, "==": {0}, "<": {-1}, ">": {1}, "<=": {-1, 0}, "≤": {-1, 0}, ">=": {0, 1}, "≥": {0, 1},
}  # fmt: skip


@dataclass(frozen=True)
class Relation:
    left: sp.Expr
    right: sp.Expr
    signs: frozenset[int]
    """The signs of left − right with which it holds."""


@dataclass(frozen=True)
class Statement:
    claim: Claim

    @property
    def model(self) -> Model | None:
        return MODELS[self.claim.model] if self.claim.model else None

    @cached_property
    def assumptions(self) -> list[Relation]:
        return [relation for text in self.claim.assume for relation in self._read(text)]

    @cached_property
    def relations(self) -> list[Relation]:
        return self._read(self.claim.statement)

    @cached_property
    def variables(self) -> list[sp.Symbol]:
        """The symbols for which the claim says "for all"."""
        sides = [side for r in (*self.relations, *self.assumptions) for side in (r.left, r.right)]
        free = sp.Tuple(*sides).free_symbols
        if self.model:
            free -= {self.model.variable, *map(symbol, self.model.names)}
            free -= set(DENSITY.values()) if self.claim.model == "noise" else set()
        return sorted(free, key=str)

    def _read(self, text: str) -> list[Relation]:
        names = {name: symbol(name) for name in self.model.names} if self.model else {}
        if self.model:
            names[self.model.control.name] = self.model.control
        reader = Reader(text, names, FUNCTIONS | OPERATORS)
        tree = reader.tree("statement")
        sides = [reader.expression(side) for side in subtrees(tree)]
        return [
            Relation(left, right, frozenset(_SIGNS_ALLOWED[str(sign)]))
            for (left, right), sign in zip(pairwise(sides), tree.children[1::2], strict=True)
        ]
