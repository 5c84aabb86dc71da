"""A claim's text, read into relations between expressions."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from functools import cached_property
from itertools import pairwise

import sympy as sp

from verify.claims.claim import Claim
from verify.claims.models import FIELD, NOISE, Model
from verify.claims.operators import BOUND, FiniteSize, operators
from verify.errors import InputError
from verify.formulas.parser import Reader, subtrees
from verify.formulas.values import read_settings
from verify.formulas.vocabulary import FUNCTIONS, spelled_out, symbol
from verify.laws.adapters import as_law

_SIGNS = {"=": {0}, "<": {-1}, ">": {1}, "≤": {-1, 0}, "≥": {0, 1}, "≠": {-1, 1}, "≈": {0}}
_SPELLINGS = {"==": "=", "<=": "≤", ">=": "≥", "~=": "≈"}


@dataclass(frozen=True)
class Relation:
    left: sp.Expr
    sign: str
    right: sp.Expr
    rounding: sp.Expr = sp.S.Zero
    """For ≈, half a unit in the last digit typed."""

    @property
    def signs(self) -> set[int]:
        """The signs of left − right with which it holds."""
        return _SIGNS[self.sign]


def _half_unit(*sides: str) -> sp.Expr:
    units = []
    for side in sides:
        try:
            exponent = Decimal(side.replace("−", "-").replace(" ", "")).as_tuple().exponent
        except InvalidOperation:
            continue
        units += [sp.Integer(10) ** exponent / 2] if isinstance(exponent, int) else []
    if not units:
        raise InputError("≈ needs a rounded decimal on one side")
    return sp.Max(*units)


@dataclass(frozen=True)
class Statement:
    claim: Claim

    @property
    def model(self) -> Model | None:
        return (
            FIELD
            if self.claim.field is not None
            else NOISE
            if self.claim.noise is not None
            else None
        )

    @cached_property
    def settings(self) -> dict[str, sp.Expr]:
        return read_settings(self.claim.set)

    @cached_property
    def assumptions(self) -> list[Relation]:
        return [relation for text in self.claim.assume for relation in self._read(text)]

    @cached_property
    def relations(self) -> list[Relation]:
        return self._read(self.claim.statement)

    @cached_property
    def sides(self) -> sp.Tuple:
        return sp.Tuple(
            *(side for r in (*self.relations, *self.assumptions) for side in (r.left, r.right))
        )

    @cached_property
    def largest_number(self) -> sp.Expr:
        return max((abs(n) for n in self.sides.atoms(sp.Rational)), default=sp.S.Zero)

    @property
    def is_critical(self) -> bool:
        return self.claim.when.get("regime") == "critical"

    @cached_property
    def integers(self) -> set[sp.Symbol]:
        """Those declared, and those that end a sum, count a derivative or enter a Stirling number."""
        places = [
            end
            for s in self.sides.atoms(sp.Sum, sp.Product)
            for _, *ends in s.limits
            for end in ends
        ]
        places += [count for d in self.sides.atoms(sp.Derivative) for _, count in d.variable_count]
        places += [f for f in self.sides.atoms(sp.Function) if type(f).__name__ == "stirling2"]
        declared = {symbol(spelled_out(name)) for name in self.claim.integers if name}
        return declared | sp.Tuple(*places).free_symbols

    @cached_property
    def law_parameters(self) -> set[sp.Symbol]:
        given = self.claim.field or self.claim.noise
        if not self.model or not given or given in self.model.classes:
            return set()
        laws = (
            as_law(text, self.claim.set) for text in ((given,) if isinstance(given, str) else given)
        )
        found = {symbol(parameter.name) for law in laws for parameter in law.parameters}
        if taken := {p.name for p in found} & {
            *self.model.names,
            *self.model.abbreviations,
            self.model.control.name,
        }:
            raise InputError(f"{min(taken)} has a meaning in the model; rename the law's parameter")
        return found

    @cached_property
    def variables(self) -> list[sp.Symbol]:
        """The symbols for which the claim says "for all"."""
        free = (self.sides.free_symbols | self.law_parameters) - {BOUND}
        if model := self.model:
            is_controlled = self.sides.has(FiniteSize, *map(symbol, model.controlled))
            free |= {model.control} if is_controlled or "regime" in self.claim.when else set()
            free -= set(map(symbol, model.names))
        return sorted(free, key=str)

    def _read(self, text: str) -> list[Relation]:
        names, model = dict(self.settings), self.model
        if model:
            names |= {name: symbol(name) for name in model.names} | dict(model.abbreviations)
            names[model.control.name] = model.control
        reader = Reader(
            text, names, FUNCTIONS | dict(model.functions if model else operators(None, {}))
        )
        tree = reader.tree("statement")
        relations = []
        for (left, right), typed in zip(pairwise(subtrees(tree)), tree.children[1::2], strict=True):
            sign = _SPELLINGS.get(str(typed), str(typed))
            rounding = (
                _half_unit(reader.source(left), reader.source(right)) if sign == "≈" else sp.S.Zero
            )
            relations.append(
                Relation(reader.expression(left), sign, reader.expression(right), rounding)
            )
        return relations
