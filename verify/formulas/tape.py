"""An expression as a straight-line program over Arb, with shared parts evaluated once."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache, reduce
from itertools import repeat
from typing import Any, NamedTuple, Self

import sympy as sp
from flint import acb, acb_series, arb, arb_series, ctx, fmpq
from mpmath.libmp import from_man_exp

from verify.errors import InputError
from verify.formulas import primitives
from verify.formulas.differentiation import depends
from verify.formulas.intervals import INF, Interval
from verify.formulas.precision import working_precision
from verify.formulas.primitives import ADD, MULTIPLY, PRIMITIVES, REWRITES, Custom, Primitive, Sized

TAYLOR_TERMS = 12
_RECIPROCAL = {sp.cosh: sp.sech, sp.sech: sp.cosh}
MOST_EXPONENT = 10**7
"""Beyond this binary exponent, SymPy would run out of memory with a number."""


class Computed(sp.AtomicExpr):
    """A real constant without a closed form, which can be enclosed at any precision."""

    __slots__ = ("data",)
    is_real = True
    is_number = True
    is_commutative = True
    data: tuple[sp.Basic, ...]

    def __new__(cls, *data: sp.Basic) -> Self:
        """The data define the constant, but are hidden from substitution and differentiation."""
        constant: Self = super().__new__(cls)
        constant.data = data
        return constant

    def __getnewargs__(self) -> tuple[sp.Basic, ...]:
        return self.data

    _hashable_content = __getnewargs__

    def _sympystr(self, _: object) -> str:
        value = self.evalf(6)
        return "(a number of unknown sign or size)" if value is self else f"{value!s}..."

    def enclosure(self) -> arb:
        raise NotImplementedError

    @property
    def is_proved(self) -> bool:
        """Whether its enclosures are rigorous, and not estimates."""
        return are_proved(*self.data)

    def _eval_evalf(self, bits: int) -> sp.Float | None:
        """The midpoint as a Float, or None if the sign is unknown, since SymPy would trust it."""
        with working_precision(bits + 30):
            enclosure = self.enclosure()
        if not enclosure.is_finite() or (enclosure.contains(0) and not enclosure.is_zero()):
            return None
        mantissa, exponent = enclosure.mid().man_exp()
        if abs(exponent) > MOST_EXPONENT:
            return None
        return sp.Float(from_man_exp(int(mantissa), int(exponent)), precision=bits)


def are_proved(*formulas: sp.Basic) -> bool:
    return all(constant.is_proved for formula in formulas for constant in formula.atoms(Computed))


def _decompose(node: sp.Expr) -> tuple[Primitive, Sequence[sp.Expr]]:
    if node.is_Add and (tail := primitives.as_tail(node)) is not None:
        return primitives.integer_power(1), [tail]
    if node.is_Add or node.is_Mul:
        return (ADD if node.is_Add else MULTIPLY), node.args
    if node.is_Pow and node.exp.is_Integer and node.exp < 0 and node.base.func in _RECIPROCAL:
        # Dividing by a wide complex box fails where multiplying by its reciprocal does not.
        return primitives.integer_power(-int(node.exp)), [
            _RECIPROCAL[node.base.func](*node.base.args)
        ]
    if node.is_Pow and node.exp.is_Integer:
        return primitives.integer_power(int(node.exp)), [node.base]
    if node.is_Pow and node.exp == sp.S.Half:
        return primitives.SQUARE_ROOT, [node.base]
    if node.is_Pow:
        return primitives.POWER, node.args
    if node.func in PRIMITIVES:
        return PRIMITIVES[node.func], node.args
    if isinstance(node, Custom):
        return node.primitive, node.args
    if node.func in REWRITES:
        return primitives.integer_power(1), [REWRITES[node.func](*node.args)]
    raise InputError(f"{node} cannot be evaluated as a real number")


def ball(expression: sp.Expr, known: Mapping[sp.Expr, arb] | None = None) -> arb:
    """An enclosure at the working precision, given enclosures of the parts that are not numbers."""
    if known and expression in known:
        return known[expression]
    if expression.is_Rational:
        return arb(fmpq(expression.p, expression.q))
    if expression.is_Atom:
        return _leaf(expression, ctx.prec)
    primitive, arguments = _decompose(expression)
    values = [ball(argument, known) for argument in arguments]
    return (
        reduce(primitive.ball, values) if primitive in (ADD, MULTIPLY) else primitive.ball(*values)
    )


@lru_cache(maxsize=4096)
def _leaf(leaf: sp.Expr, _bits: int) -> arb:
    if isinstance(leaf, Computed):
        return leaf.enclosure()
    named: dict[sp.Expr, Callable[[], arb]] = {
        sp.pi: arb.pi,
        sp.E: arb.const_e,
        sp.EulerGamma: arb.const_euler,
        sp.oo: lambda: INF,
        -sp.oo: lambda: -INF,
    }
    if leaf not in named:
        raise InputError(f"{leaf} has no real value")
    return named[leaf]()


class Tape:
    """Expressions, ready to be evaluated many times. Series are for one variable."""

    def __init__(
        self,
        expressions: Sequence[sp.Expr],
        *variables: sp.Symbol,
        replacing: Mapping[sp.Expr, sp.Expr] | None = None,
    ) -> None:
        """`replacing` maps subexpressions to formulas in the variables, far faster than `subs`."""
        self._replacing = replacing or {}
        self._variables = (*variables, *(part for part in self._replacing if part.is_Symbol))
        self._slots: dict[sp.Expr, int] = {variable: i for i, variable in enumerate(variables)}
        self._constants: dict[int, sp.Expr] = {}
        self._steps: list[tuple[int, Primitive, list[int]]] = []
        self._size = len(variables)
        self._sensitive: set[int] = set()
        """Sums, which may cancel, and exponents, where a loose bound costs most."""
        self._balls: dict[int, dict[int, arb]] = {}
        self._outputs = [self._slot(expression) for expression in expressions]

    def _emit(self, primitive: Primitive, *arguments: int) -> int:
        if primitive is ADD:
            self._sensitive.add(self._size)
        elif primitive in (PRIMITIVES[sp.exp], PRIMITIVES[primitives.HeldExp]):
            self._sensitive.update(arguments)
        self._steps.append((self._size, primitive, list(arguments)))
        self._size += 1
        return self._size - 1

    def _slot(self, node: sp.Expr) -> int:
        if node in self._slots:
            return self._slots[node]
        if node in self._replacing:
            slot = self._slot(self._replacing[node])
        elif not depends(node, self._variables):
            slot, self._size = self._size, self._size + 1
            self._constants[slot] = node
        else:
            primitive, arguments = _decompose(node)
            if primitive in (ADD, MULTIPLY):
                constants = [a for a in arguments if not depends(a, self._variables)]
                arguments = [a for a in arguments if depends(a, self._variables)]
                arguments += [node.func(*constants, evaluate=False)] if constants else []
                slot = reduce(lambda a, b: self._emit(primitive, a, b), map(self._slot, arguments))
            else:
                slot = self._emit(primitive, *map(self._slot, arguments))
        self._slots[node] = slot
        return slot

    def _start(self, arguments: Sequence[Any], lift: Callable[[arb], Any]) -> list[Any]:
        if ctx.prec not in self._balls:
            self._balls[ctx.prec] = {slot: ball(node) for slot, node in self._constants.items()}
        values = [*arguments, *[None] * (self._size - len(arguments))]
        for slot, value in self._balls[ctx.prec].items():
            values[slot] = lift(value)
        return values

    def columns(self, *points: Sequence[arb]) -> list[list[arb]]:
        """Each expression at each point, given the coordinates variable by variable."""
        values = self._start(points, lambda value: list(repeat(value, len(points[0]))))
        for slot, primitive, arguments in self._steps:
            values[slot] = list(map(primitive.ball, *[values[i] for i in arguments]))
        return [values[slot] for slot in self._outputs]

    def at(self, *point: arb) -> list[arb]:
        return [column[0] for column in self.columns(*([coordinate] for coordinate in point))]

    def _series(self, centre: arb | acb, terms: int) -> list[Any]:
        kind: Any = arb_series if isinstance(centre, arb) else acb_series
        with working_precision(ctx.prec, terms=terms + 1):
            values = self._start([kind([centre, 1])], lambda value: kind([value]))
            for slot, primitive, arguments in self._steps:
                values[slot] = primitive.series(*[values[i] for i in arguments])
        return values

    def taylor(self, centre: Any, terms: int) -> list[Any]:
        """The first expression's Taylor coefficients, which hold at every point of the ball."""
        series = self._series(centre, terms)[self._outputs[0]]
        return [series[k] for k in range(terms)]

    def over(self, cell: Interval, *, tight: bool = False) -> Interval:
        """An enclosure of the first expression over a real interval."""
        return self.ranges(cell, tight=tight)[0]

    def ranges(self, cell: Interval, *, tight: bool = False) -> list[Interval]:
        """An enclosure of each expression over a real interval. `tight` adds a Taylor model."""
        return self._intervals([cell], self._taylor_model(cell.ball()) if tight else None)

    def over_rectangle(self, *sides: Interval) -> list[Interval]:
        """An enclosure of each expression."""
        return self._intervals(sides, None)

    def _intervals(
        self, sides: Sequence[Interval], model: Callable[[int], "_Expansion"] | None
    ) -> list[Interval]:
        values = self._start(sides, Interval.around)
        for slot, primitive, arguments in self._steps:
            values[slot] = primitive.interval(*[values[i] for i in arguments])
            if model and slot in self._sensitive:
                values[slot] = values[slot].meet(model(slot).interval())
        return [values[slot] for slot in self._outputs]

    def over_box(self, box: acb, *, tight: bool = False) -> acb:
        """An enclosure of the first expression over a complex box, finite only if it is analytic there."""
        return next(iter(self.over_boxes(box, tight=tight)), acb(arb.nan()))

    def over_boxes(self, *boxes: acb, tight: bool = False) -> list[acb]:
        """An enclosure of each expression, given a box for each variable; [] unless all are
        analytic.
        """
        values = self._start(boxes, acb)
        model = self._taylor_model(*boxes) if tight else None
        for slot, primitive, arguments in self._steps:
            values[slot] = primitive.box(*[values[i] for i in arguments])
            if not values[slot].is_finite() and primitive.off_zero:
                sized = [self._sized(i, values) for i in arguments]
                if sized[0].least > 0:
                    size = arb(0, primitive.off_zero(*sized).abs_upper())
                    values[slot] = acb(size, size)
            if not values[slot].is_finite():
                return []
            if model and slot in self._sensitive:
                other = model(slot).ball()
                if other.is_finite() and other.rad() < values[slot].rad():
                    values[slot] = other
        found = [values[slot] for slot in self._outputs]
        return found if all(value.is_finite() for value in found) else []

    def _sized(self, slot: int, boxes: list[acb]) -> Sized:
        """A slot's box, with a lower bound on its modulus from its primitive if the box holds 0."""
        least = boxes[slot].abs_lower()
        primitive, arguments = self._makers.get(slot, (None, []))
        if least.is_zero() and primitive and primitive.least:
            bound = primitive.least(*(self._sized(i, boxes) for i in arguments))
            least = bound.lower() if bound > 0 else least
        return Sized(boxes[slot], least)

    @cached_property
    def _makers(self) -> dict[int, tuple[Primitive, list[int]]]:
        return {slot: (primitive, arguments) for slot, primitive, arguments in self._steps}

    def _taylor_model(self, region: Any) -> Callable[[int], "_Expansion"]:
        """Enclosures by Taylor's theorem, which see terms cancel where plain arithmetic cannot."""
        centre = region.mid()
        at_centre = self._series(centre, TAYLOR_TERMS)
        anywhere = self._series(region, TAYLOR_TERMS + 1)
        return lambda slot: _Expansion(
            [at_centre[slot][k] for k in range(TAYLOR_TERMS)],
            anywhere[slot][TAYLOR_TERMS],
            region - centre,
        )


def _horner(coefficients: Sequence[Any], point: Any) -> Any:
    total = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = total * point + coefficient
    return total


class _Expansion(NamedTuple):
    """A Taylor polynomial in the offset from a centre, and its Lagrange remainder's coefficient."""

    coefficients: list[Any]
    remainder: Any
    offset: Any

    def ball(self) -> Any:
        return _horner([*self.coefficients, self.remainder], self.offset)

    def interval(self) -> Interval:
        """Where the polynomial is monotone, its ends bound it however wide the cell is."""
        slope = _horner([k * c for k, c in enumerate(self.coefficients)][1:], self.offset)
        if slope.contains(0):
            return Interval.around(self.ball())
        radius = self.offset.abs_upper()
        rest = arb(0, (self.remainder * radius**TAYLOR_TERMS).abs_upper())
        ends = (
            Interval.around(_horner(self.coefficients, end) + rest) for end in (-radius, radius)
        )
        lows, highs = zip(*ends, strict=True)
        return Interval(min(lows), max(highs))
