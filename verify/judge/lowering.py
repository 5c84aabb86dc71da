"""A tree as a SymPy expression, for the tape and the integrator, and a law's tree as a law."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial

import sympy as sp

from verify.errors import InputError, NoValue, Undecided
from verify.formulas import special
from verify.formulas.differentiation import derivative_ratio
from verify.formulas.effort import when_sympy_fails
from verify.formulas.limits import check_power, check_value
from verify.formulas.tape import Computed
from verify.formulas.vocabulary import OPERATIONS
from verify.judge.model import Laws, Ratio
from verify.judge.resolution import laws_of
from verify.judge.writing import Given, TreeConstant, from_sympy
from verify.laws.adapters import as_law
from verify.laws.law import Law
from verify.numerics.enclosure import Enclosure, Rigour
from verify.numerics.pieces import x
from verify.syntax.rules import row_of
from verify.syntax.tree import Binder, Call, Name, Node, Number, children, has_head, walk


class Opaque(Undecided):
    """A part that depends on the variable cannot be written as an explicit SymPy formula."""


def _exp(exponent: sp.Expr) -> sp.Expr:
    check_power(sp.E, exponent)
    return sp.exp(exponent, evaluate=False)


_OPERATIONS: dict[Hashable, Callable[..., sp.Expr]] = OPERATIONS | {
    "exp": _exp,
    "euler": lambda: sp.EulerGamma,
    "rgamma": lambda u: 1 / sp.gamma(u),
    "loggamma": partial(sp.loggamma, evaluate=False),
    "polygamma": partial(sp.polygamma, evaluate=False),
    "floor": partial(sp.floor, evaluate=False),
    "zeta": sp.zeta,
}
del _OPERATIONS["stirling2"]


def is_plain(node: Node) -> bool:
    """Whether it is made of elementary functions alone."""
    return all(
        isinstance(part, Number | Name) or has_head(part, *_OPERATIONS) for part in walk(node)
    )


def is_special(node: Node) -> bool:
    return isinstance(node, Call) and row_of(node.head) is not None


@dataclass
class Lowering:
    """Converts trees to SymPy expressions, and tracks the rigour of the constants in them."""

    evaluate: Callable[[Node], Enclosure]
    """Evaluates a constant at the working precision. It is hashed, to cache integrals."""
    variables: Mapping[Name, sp.Symbol] = field(default_factory=dict)
    rigour: Rigour = Rigour.CERTIFIED
    """The weakest of the constants so far."""
    of_binder: "Callable[[Lowering, Binder], sp.Expr] | None" = None
    """Converts a binder that depends on the variables. Without it, such a binder is `Opaque`."""
    _ratio_laws: set[Node] = field(default_factory=set)

    def __call__(self, node: Node) -> sp.Expr:
        if isinstance(node, Name):
            return self.variables[node]
        if not node.free:
            return self._constant(node)
        if isinstance(node, Binder) and self.of_binder:
            return self.of_binder(self, node)
        if not isinstance(node, Call):
            raise Opaque("a sum, integral or mean within another depends on the outer variable")
        if node.head in ("density", "ratio") and not node.args[-2].free:
            point = self(node.args[-1])
            if node.head == "ratio":
                self._ratio_laws.add(node.args[1])
                return Ratio(self(node.args[0]), point)
            return self.density(node.args[0]).xreplace({x: point})
        row = row_of(node.head)
        if (row or node.head == "polygamma") and any(arg.free for arg in node.args[:-1]):
            raise Opaque(
                f"a parameter of {node.head} depends on the variable of a sum or an integral"
            )
        if row and row.derivative:
            return special.function(node.head)(*map(self, node.args))
        if node.head not in _OPERATIONS:
            raise Opaque(f"{node.head} depends on the variable of a sum or an integral")
        args = list(map(self, node.args))
        try:
            return self._built(node, args)
        except InputError:
            if node.head not in ("exp", "power"):
                raise Undecided("a number is too large to go on with") from None
        # SymPy would write the power out. It cannot if it does not see the exponent's numbers.
        hidden = {
            n: TreeConstant(from_sympy(n), self.evaluate)
            for n in args[-1].atoms(sp.Rational)
            if max(abs(n.p), n.q) > 2
        }
        return self._built(node, [*args[:-1], args[-1].xreplace(hidden)])

    def _built(self, node: Call, args: list[sp.Expr]) -> sp.Expr:
        with when_sympy_fails(Undecided("a formula could not be prepared")):
            return _OPERATIONS[node.head](*args)

    def _constant(self, node: Node) -> sp.Expr:
        value = self.evaluate(node)
        self.rigour = max(self.rigour, value.rigour)
        if value.fraction is not None:
            return sp.Rational(*value.fraction.as_integer_ratio())
        if value.infinity:
            return value.infinity * sp.oo
        if isinstance(node, Call) and isinstance(node.head, Given):
            return node.head.constant
        if isinstance(node, Call) and is_plain(node):  # kinks and singular ends need it exactly
            try:
                exact = self._built(node, list(map(self._constant, node.args)))
                check_value(exact)
            except (InputError, Undecided):
                pass
            else:
                return exact
        return TreeConstant(node, self.evaluate)

    def law(self, node: Node) -> Law:
        return _law(laws_of(node), tuple(map(self, children(node))))

    def density(self, law: Node) -> sp.Expr:
        formula = _density(self.law(law))
        self.rigour = max([self.rigour, *(Given(c).rigour for c in formula.atoms(Computed))])
        return formula

    def ratio(self, order: int, law: Node) -> sp.Expr:
        """p^(order)/p. It skips normalising p, whose mass cancels and may be only an estimate."""
        return derivative_ratio(_density(self.law(law), is_normalised=False), x, order)

    def without_ratios(self, formula: sp.Expr) -> sp.Expr:
        def written_out(order: sp.Expr, point: sp.Expr) -> sp.Expr:
            law, *others = self._ratio_laws
            if others:
                raise Undecided("an integrand holds the ratios of several laws")
            return self.ratio(int(order), law).xreplace({x: point})

        return formula.replace(Ratio, written_out) if formula.has(Ratio) else formula


def has_smooth_density(law: Law) -> bool:
    ranges = [(piece.start, piece.stop) for piece in law.density.pieces] if law.density else []
    return not law.atoms and ranges == [(-sp.oo, sp.oo)]


@lru_cache(maxsize=256)
def _density(law: Law, *, is_normalised: bool = True) -> sp.Expr:
    if law.density is None or not has_smooth_density(law):
        raise NoValue("the density is not smooth on the whole line")
    return (law.density.scaled_to(sp.S.One) if is_normalised else law.density).pieces[0].formula


@lru_cache(maxsize=1024)
def _law(laws: Laws, values: tuple[sp.Expr, ...]) -> Law:
    if laws.law_class:
        raise Undecided("a class of laws has no single value")
    try:
        return laws.given or as_law(laws.text, dict(zip(laws.parameters, values, strict=True)))
    except InputError as error:
        if not values:
            raise
        raise NoValue(str(error).splitlines()[0]) from None
