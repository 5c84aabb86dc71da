"""The normal form: a quotient of polynomials in atoms, with rational coefficients.

An atom is a symbol, or a function of other forms. Exponentials and roots may have fractional
exponents. Sines and cosines are written with cis u = exp(iu), the only atom that is not real.
"""

import hashlib
from collections.abc import Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import TypeAlias
from weakref import WeakValueDictionary

from verify.algebra.rings import Ring
from verify.errors import Undecided

Rational: TypeAlias = int | Fraction
Monomial: TypeAlias = tuple[tuple["Atom", Rational], ...]
Polynomial: TypeAlias = Mapping[Monomial, Fraction]

_MOST_PRODUCTS = 200_000
"""Of pairs of terms, in one multiplication of polynomials."""
_MOST_BITS = 200_000
"""In a coefficient of a power."""
_UNIT: Polynomial = {(): Fraction(1)}
_atoms: "WeakValueDictionary[Hashable, Atom]" = WeakValueDictionary()


class Atom:
    """A symbol, or a function of forms. Equal atoms are one object."""

    kind: Hashable
    args: "tuple[Form, ...]"
    bound: "Atom | None"
    """The symbol that it binds in its first argument."""
    relation: "tuple[int, Form] | None"
    """(n, u) if atomⁿ reduces to the form u, as |x|² does to x²."""
    free: "frozenset[Atom]"
    order: bytes
    """A sort key. It is a digest of the structure, so it is the same in every run."""

    def __new__(
        cls,
        kind: Hashable,
        *args: "Form",
        bound: "Atom | None" = None,
        relation: "tuple[int, Form] | None" = None,
    ) -> "Atom":
        if (atom := _atoms.get((kind, args, bound))) is None:
            atom = _atoms[kind, args, bound] = super().__new__(cls)
            atom.kind, atom.args, atom.bound, atom.relation = kind, args, bound, relation
            within = frozenset().union(*(arg.free for arg in args))
            atom.free = frozenset([atom]) if isinstance(kind, Symbol) else within - {bound}
            atom.order = _digest(kind, *(arg.order for arg in args))
        return atom

    def __repr__(self) -> str:
        return f"{self.kind}({', '.join(map(repr, self.args))})" if self.args else str(self.kind)

    def to(self, exponent: Rational = 1) -> "Form":
        """This atom to a power, as a form."""
        return _reduced({((self, _plain(exponent)),) if exponent else (): Fraction(1)})


class Symbol(str):
    """The kind of an atom that is a variable."""

    __slots__ = ()


class WholeSymbol(Symbol):
    __slots__ = ()


def symbol(name: str, *, is_whole: bool = False) -> Atom:
    return Atom(WholeSymbol(f"whole {name}") if is_whole else Symbol(f"real {name}"))


def _digest(*parts: object) -> bytes:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).digest()


def _plain(exponent: Rational) -> Rational:
    return exponent.numerator if exponent.denominator == 1 else exponent


def _rank(monomial: Monomial) -> list[tuple[bytes, Rational]]:
    return [(atom.order, exponent) for atom, exponent in monomial]


def monomial_of(powers: Iterable[tuple[Atom, Rational]]) -> Monomial:
    kept = ((atom, _plain(exponent)) for atom, exponent in powers if exponent)
    return tuple(sorted(kept, key=lambda power: power[0].order))


@lru_cache(maxsize=2**16)
def _times(first: Monomial, second: Monomial) -> Monomial:
    powers = dict(first)
    for atom, exponent in second:
        powers[atom] = powers.get(atom, 0) + exponent
    return monomial_of(powers.items())


def _inverse(monomial: Monomial) -> Monomial:
    return tuple((atom, -exponent) for atom, exponent in monomial)


def _sum(first: Polynomial, second: Polynomial) -> Polynomial:
    terms = dict(first)
    for monomial, coefficient in second.items():
        terms[monomial] = terms[monomial] + coefficient if monomial in terms else coefficient
    return {monomial: c for monomial, c in terms.items() if c}


def _product(first: Polynomial, second: Polynomial) -> Polynomial:
    if first is _UNIT or second is _UNIT:
        return second if first is _UNIT else first
    if len(first) * len(second) > _MOST_PRODUCTS:
        raise Undecided("the formula is too large to multiply out")
    terms: dict[Monomial, Fraction] = {}
    for left, a in first.items():
        for right, b in second.items():
            monomial = _times(left, right) if left and right else left or right
            terms[monomial] = terms[monomial] + a * b if monomial in terms else a * b
    return {monomial: c for monomial, c in terms.items() if c}


class Form:
    """Forms that are equal have the same value. The converse holds for most, not for all."""

    def __init__(self, numerator: Polynomial, denominator: Polynomial = _UNIT) -> None:
        """Both must already be in normal form. Arithmetic keeps them so."""
        self.numerator, self.denominator = numerator, denominator

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Form):
            return self.numerator == other.numerator and self.denominator == other.denominator
        return isinstance(other, int | Fraction) and self.rational == other

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((frozenset(self.numerator.items()), frozenset(self.denominator.items())))

    @cached_property
    def order(self) -> bytes:
        parts = (self.numerator, self.denominator)
        # In hexadecimal, which has no limit on its length. Python's hashes of −1 and −2 are equal.
        ranked = (
            sorted((_rank(m), hex(c.numerator), hex(c.denominator)) for m, c in part.items())
            for part in parts
        )
        return _digest(*ranked)

    def __repr__(self) -> str:
        above, below = (
            " + ".join("*".join([str(c), *(f"{a}^{e}" for a, e in m)]) for m, c in part.items())
            for part in (self.numerator, self.denominator)
        )
        return above or "0" if self.is_polynomial else f"({above})/({below})"

    def __bool__(self) -> bool:
        return bool(self.numerator)

    @property
    def is_polynomial(self) -> bool:
        """Whether it is a Laurent polynomial in its atoms: negative exponents are allowed."""
        return self.denominator is _UNIT

    @property
    def rational(self) -> Fraction | None:
        if self.is_polynomial and len(self.numerator) <= 1:
            return self.numerator.get(()) if self.numerator else Fraction(0)
        return None

    @cached_property
    def atoms(self) -> frozenset[Atom]:
        """The top-level atoms, without those in their arguments."""
        return frozenset(a for m in (*self.numerator, *self.denominator) for a, _ in m)

    @cached_property
    def free(self) -> frozenset[Atom]:
        return frozenset().union(*(atom.free for atom in self.atoms))

    def all_atoms(self) -> Iterator[Atom]:
        for atom in sorted(self.atoms, key=lambda atom: atom.order):
            yield atom
            for arg in atom.args:
                yield from arg.all_atoms()

    @property
    def atom(self) -> Atom | None:
        """The atom that it is, if it is one."""
        if len(self.atoms) == 1 and self.is_polynomial:
            (atom,) = self.atoms
            return atom if self.numerator == {((atom, 1),): 1} else None
        return None

    @property
    def leading(self) -> Fraction:
        """The leading coefficient of the numerator, in a fixed order of monomials."""
        return self.numerator[max(self.numerator, key=_rank)]

    @property
    def is_whole(self) -> bool:
        """Whether it is a polynomial in whole symbols, with whole coefficients."""
        return self.is_polynomial and all(
            c.denominator == 1 and all(isinstance(a.kind, WholeSymbol) and e > 0 for a, e in m)
            for m, c in self.numerator.items()
        )

    @property
    def oscillates(self) -> bool:
        return any(atom.kind == "cis" for atom in self.atoms)

    def __add__(self, other: "Form | Rational") -> "Form":
        other = as_form(other)
        if not (self and other):
            return self or other
        if self.denominator == other.denominator:
            total = _sum(self.numerator, other.numerator)
            return Form(total) if self.is_polynomial else quotient(total, self.denominator)
        return quotient(
            _sum(
                _product(self.numerator, other.denominator),
                _product(other.numerator, self.denominator),
            ),
            _product(self.denominator, other.denominator),
        )

    def __mul__(self, other: "Form | Rational") -> "Form":
        other = as_form(other)
        for form, factor in ((self, other.rational), (other, self.rational)):
            if factor is not None:
                scaled = {monomial: c * factor for monomial, c in form.numerator.items()}
                return Form(scaled, form.denominator) if factor else ZERO
        return quotient(
            _product(self.numerator, other.numerator), _product(self.denominator, other.denominator)
        )

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Form":
        return self * -1

    def __sub__(self, other: "Form | Rational") -> "Form":
        return self + other * -1

    def __rsub__(self, other: Rational) -> "Form":
        return -self + other

    def __truediv__(self, other: "Form | Rational") -> "Form":
        other = as_form(other)
        if other.rational:
            return self * (1 / other.rational)
        return quotient(
            _product(self.numerator, other.denominator), _product(self.denominator, other.numerator)
        )

    def __rtruediv__(self, other: Rational) -> "Form":
        return as_form(other) / self

    def __pow__(self, exponent: int) -> "Form":
        if exponent < 0:
            return (1 / self) ** -exponent
        bits = (
            max(abs(c.numerator), c.denominator).bit_length() - 1 for c in self.numerator.values()
        )
        if exponent * max(bits, default=0) > _MOST_BITS:
            raise Undecided("a power is too large to write out")
        if exponent <= 1:
            return self if exponent else ONE
        if exponent.bit_length() > 400:
            raise Undecided("an exponent is too large")
        half = self ** (exponent // 2)
        return half * half * self if exponent % 2 else half * half

    def terms(self) -> Iterator[tuple[Fraction, "Form"]]:
        """Each coefficient of the numerator, with its monomial over the denominator."""
        for monomial in sorted(self.numerator, key=_rank):
            yield self.numerator[monomial], Form({monomial: Fraction(1)}, self.denominator)

    def powers_of(self, atom: Atom) -> "dict[int, Form] | None":
        """{k: the coefficient of atomᵏ}, or None if the form is no polynomial in the atom.

        A coefficient may still hold the atom within the arguments of others.
        """
        parts: dict[int, dict[Monomial, Fraction]] = {}
        if any(a is atom for monomial in self.denominator for a, _ in monomial):
            return None
        for monomial, coefficient in self.numerator.items():
            power = dict(monomial).get(atom, 0)
            if not isinstance(power, int) or power < 0:
                return None
            parts.setdefault(power, {})[tuple(p for p in monomial if p[0] is not atom)] = (
                coefficient
            )
        return {power: quotient(part, self.denominator) for power, part in parts.items()}

    def conjugate(self) -> "Form":
        above, below = (
            {tuple((a, -e if a.kind == "cis" else e) for a, e in m): c for m, c in part.items()}
            for part in (self.numerator, self.denominator)
        )
        return quotient(above, below)

    @cached_property
    def factors(self) -> "tuple[Fraction, tuple[tuple[Form, Rational], ...]]":
        """The factorisation (constant, ((factor, exponent), …)).

        A factor is an atom or a polynomial, which is irreducible unless it is too large for FLINT.
        An atom's relation is not applied, so the factor of √u is the bare root atom, with exponent
        1/2.
        """
        constant, powers = Fraction(1), []
        content: Monomial = ()
        for part, side in ((self.numerator, 1), (self.denominator, -1)):
            common = _content(part)
            content = _times(content, common if side > 0 else _inverse(common))
            rest = _product(part, {_inverse(common): Fraction(1)})
            ring = Ring([rest], monomial_of)
            for factor, multiplicity in ring.factors(rest) if len(rest) > 1 else ():
                polynomial = Form(factor) / Form(factor).leading
                powers.append((polynomial, side * multiplicity))
            largest = ring.greatest(rest)
            constant *= rest[largest] ** side
            for polynomial, multiplicity in powers:
                if multiplicity * side > 0:
                    top = polynomial.numerator[ring.greatest(polynomial.numerator)]
                    constant /= top**multiplicity
        atoms = ((Form({((atom, 1),): Fraction(1)}), exponent) for atom, exponent in content)
        return constant, (*atoms, *powers)


ZERO, ONE = Form({}), Form(_UNIT)


def as_form(value: Form | Rational) -> Form:
    return value if isinstance(value, Form) else Form({(): Fraction(value)}) if value else ZERO


def total(parts: Iterable[Form]) -> Form:
    return sum(parts, ZERO)


def _content(polynomial: Polynomial) -> Monomial:
    """The least exponent of each atom."""
    rows = [dict(monomial) for monomial in polynomial]
    atoms = {atom for row in rows for atom in row}
    return monomial_of((atom, min(row.get(atom, 0) for row in rows)) for atom in atoms)


def _is_reduced(monomial: Monomial) -> bool:
    return all(not atom.relation or 0 < e < atom.relation[0] for atom, e in monomial)


def _reduced(polynomial: Polynomial) -> Form:
    """Apply each atom's relation atomⁿ = u, until every such exponent lies in [0, n)."""
    if all(map(_is_reduced, polynomial)):
        return Form(polynomial)
    groups: dict[Monomial, Polynomial] = {}
    for monomial, coefficient in polynomial.items():
        turns = tuple((a, e // a.relation[0]) for a, e in monomial if a.relation)
        rest = monomial_of((a, e % a.relation[0] if a.relation else e) for a, e in monomial)
        key = monomial_of(turns)
        groups[key] = _sum(groups.get(key, {}), {rest: coefficient})
    result = ZERO
    for key, part in groups.items():
        term = Form(part)
        for atom, count in key:
            assert atom.relation is not None
            term *= atom.relation[1] ** int(count)
        result += term
    return result


def quotient(numerator: Polynomial, denominator: Polynomial) -> Form:
    """In lowest terms, over a denominator without a monomial factor."""
    if denominator is _UNIT:
        return _reduced(numerator)
    if not all(map(_is_reduced, (*numerator, *denominator))):
        return _reduced(numerator) / _reduced(denominator)
    if not denominator:
        raise Undecided("a denominator is zero")
    if not numerator:
        return ZERO
    if len(denominator) > 1 and len(numerator) > 1:
        numerator, denominator = Ring([numerator, denominator], monomial_of).cancelled(
            numerator, denominator
        )
    common = _inverse(_content(denominator))
    denominator = _product(denominator, {common: Fraction(1)})
    scale = 1 / Form(denominator).leading
    numerator = _product(numerator, {common: scale})
    if len(denominator) == 1:
        return _reduced(numerator)
    denominator = {monomial: c * scale for monomial, c in denominator.items()}
    if all(map(_is_reduced, numerator)):
        return Form(numerator, denominator)
    return _reduced(numerator) / Form(denominator)


def whole_part(form: Form) -> Form:
    """The quotient of the numerator by the denominator, without its remainder."""
    if form.is_polynomial:
        return form
    ring = Ring([form.numerator, form.denominator], monomial_of)
    return _reduced(ring.floor_quotient(form.numerator, form.denominator))


def separated(form: Form, variable: Atom) -> dict[Form, Form]:
    """Write the form as Σ m·c with c free of the variable, and return {m: c}.

    Each m is a monomial in atoms that hold the variable, over a denominator common to all.
    """
    below, constant = ONE, Form(form.denominator)
    if variable in constant.free:
        for factor, multiplicity in constant.factors[1]:
            below *= factor ** int(multiplicity) if variable in factor.free else ONE
        constant /= below
    if variable in constant.free:  # the quotient was too large to cancel
        below, constant = Form(form.denominator), ONE
    parts: dict[Monomial, dict[Monomial, Fraction]] = {}
    for monomial in sorted(form.numerator, key=_rank):
        varying = tuple(power for power in monomial if variable in power[0].free)
        fixed = tuple(power for power in monomial if variable not in power[0].free)
        parts.setdefault(varying, {})[fixed] = form.numerator[monomial]
    return {Form({m: Fraction(1)}) / below: Form(part) / constant for m, part in parts.items()}
