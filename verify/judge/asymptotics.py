"""O, o, ~, ≲ and ≍, each as a statement that a ratio stays bounded or vanishes.

That is a binder, the "order limit", whose value is 1 if it is so and 0 if not. Its args are the point, the
side, and the most growth that is allowed: 0 or −1.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from verify.errors import InputError
from verify.judge.relation import Relation
from verify.syntax.lines import linear
from verify.syntax.tree import (
    Binder,
    Call,
    Name,
    Node,
    Number,
    any_node,
    call,
    children,
    difference,
    has_head,
    number,
    quotient,
    rewritten,
    substituted,
    walk,
)

FUNCTIONS = dict.fromkeys("Oo", (1,))
SIGNS = ("~", "≲", "≳", "≍")
SIDES = ("left side", "right side")
_BOUNDED, _VANISHES = 0, -1


def is_order_limit(node: Node) -> bool:
    return isinstance(node, Binder) and node.head.endswith("order limit")


def as_limit(node: Binder) -> Binder:
    return replace(node, head=node.head.replace("order ", ""), args=node.args[:1])


def limit_of(body: Node, like: Binder) -> Binder:
    """The plain limit of another formula, at the point of a limit or an order of growth."""
    found = replace(like, body=body)
    return as_limit(found) if is_order_limit(found) else found


def _whole(node: Node) -> int:
    assert isinstance(node, Number)
    return int(node.value)


def side_of(node: Binder) -> int:
    return _whole(node.args[1])


def asks_bounded(node: Binder) -> bool:
    """Whether the ratio need only be bounded."""
    return _whole(node.args[2]) == _BOUNDED


def compared(node: Binder) -> tuple[Node, ...]:
    """The numerator and the denominator of the ratio in an order limit."""
    return children(children(node.body)[0] if has_head(node.body, "add") else node.body)


def has_order(node: Node) -> bool:
    return any_node(node, lambda part: has_head(part, *FUNCTIONS))


def _undone(outer: Node, value: Node) -> tuple[Node, Node]:
    """Invert the outermost operation of outer = value, towards the argument with O(…) or o(…)."""
    holding = [k for k, arg in enumerate(children(outer)) if has_order(arg)]
    if isinstance(outer, Call) and len(holding) == 1:
        (place,), args = holding, outer.args
        inner, others = args[place], [*args[:place], *args[place + 1 :]]
        match outer.head, place:
            case "add", _:
                return inner, difference(value, call("add", *others))
            case "negate", _:
                return inner, call("negate", value)
            case "multiply", _:
                return inner, quotient(value, *others)
            case "divide", _:
                return inner, quotient(others[0], value) if place else call(
                    "multiply", value, *others
                )
            case "exp", _:
                return inner, call("log", value)
            case "log", _:
                return inner, call("exp", value)
            case "sqrt", _:  # the root is there to keep a negative value from passing
                return inner, call("power", call("sqrt", value), 4)
            case "power", 1:
                return inner, quotient(call("log", value), call("log", *others))
    raise InputError(
        "O(…) and o(…) may stand in sums, products, quotients, exponents, and under exp, log or sqrt"
    )


def _is_nonzero(node: Node) -> Node:
    return call("power", call("sign", node), 2)


def _mismatches(plain: Node, estimate: Node) -> Iterator[Node]:
    """Formulas that must vanish for `_undone` to be valid, as sign(f) − 1 must in f = exp(O(g)).

    Where one does not, the sides differ in sign, or in being 0, whatever the O-term is.
    """
    while not _is_linear(plain, estimate):
        others = [arg for arg in children(estimate) if not has_order(arg)]
        if has_head(estimate, "exp", "power"):
            yield difference(call("sign", plain), 1)
        if has_head(estimate, "sqrt"):
            yield call("min", call("sign", plain), 0)
        if has_head(estimate, "power"):
            is_one = difference(1, _is_nonzero(difference(others[0], 1)))
            yield call("multiply", is_one, _is_nonzero(difference(plain, 1)))
        if has_head(estimate, "divide") and has_order(children(estimate)[1]):
            yield difference(_is_nonzero(others[0]), _is_nonzero(plain))
        if has_head(estimate, "multiply"):
            is_zero = difference(1, _is_nonzero(call("multiply", 1, *others)))
            yield call("multiply", is_zero, _is_nonzero(plain))
        estimate, plain = _undone(estimate, plain)


def _is_linear(plain: Node, estimate: Node) -> bool:
    with suppress(InputError):
        return bool(_remainder(plain, estimate, may_undo=False))
    return False


def _remainder(plain: Node, estimate: Node, *, may_undo: bool) -> tuple[Node, Node, str]:
    """Rewrite plain = estimate as r = O(g) or r = o(g), and return r, g and the letter."""
    orders = [part for part in walk(estimate) if has_head(part, *FUNCTIONS)]
    holes = [Name("order", -10 - k) for k in range(len(orders))]
    unused = iter(holes)
    found: list[Call] = []

    def with_hole(part: Call) -> Node:
        found.extend([part] * has_head(part, *FUNCTIONS))
        return next(unused) if has_head(part, *FUNCTIONS) else part

    general = rewritten(estimate, with_hole)
    if len(found) < len(orders) or any(
        has_order(order.args[0]) or order.free & {*holes} for order in found
    ):
        raise InputError(
            "O(…) and o(…) cannot stand within a sum over a range, a mean, or each other"
        )
    if len(kinds := {str(order.head) for order in found}) > 1:
        raise InputError("write the remainder with O(…) or with o(…), not with both")
    lines = [linear(general, hole) for hole in holes]
    if any(line is None or line[0].free & {*holes} for line in lines):
        if not may_undo:
            raise InputError("in an inequality, O(…) and o(…) must be terms of a sum")
        inner, value = _undone(estimate, plain)
        return _remainder(value, inner, may_undo=True)
    bounds = [
        order.args[0] if line[0] == number(1) else call("multiply", line[0], order.args[0])
        for line, order in zip(filter(None, lines), found, strict=True)
    ]
    bound = call("add", *(call("abs", each) for each in bounds)) if bounds[1:] else bounds[0]
    return (
        difference(plain, substituted(general, dict.fromkeys(holes, number(0)))),
        bound,
        kinds.pop(),
    )


@dataclass(frozen=True)
class Tendency:
    """The clause "as variable → point". The side is 1 from above, −1 from below, and 0 for both."""

    variable: Name
    point: Node
    side: int
    is_whole: bool

    def _relation(self, ratio: Node, growth: int, labels: tuple[str, str]) -> Relation:
        head = "sequence order limit" if self.is_whole else "order limit"
        args = self.point, number(self.side), number(growth)
        return Relation(Binder(head, self.variable, ratio, args), "=", number(1), labels=labels)

    def relations(self, left: Node, sign: str, right: Node) -> Iterator[Relation]:
        if has_order(left) + has_order(right) != (sign not in SIGNS) or sign in "≈≠":
            raise InputError(
                "a claim that ends in 'as … -> …' needs one of ~, ≲, ≳ and ≍, or else O(…) or o(…) on one "
                "side of each relation. For a limit, write limit(f, x, a)"
            )
        if sign == "=" and has_order(left):
            raise InputError("an equation is read from left to right, so O(…) goes on the right")
        if sign == "~":
            yield self._relation(difference(quotient(left, right), 1), _VANISHES, SIDES)
        if sign in "≲≍":
            yield self._relation(quotient(left, right), _BOUNDED, SIDES)
        if sign in "≳≍":
            yield self._relation(quotient(right, left), _BOUNDED, SIDES[::-1])
        if sign not in SIGNS:
            plain, estimate = (right, left) if has_order(left) else (left, right)
            remainder, bound, kind = _remainder(plain, estimate, may_undo=sign == "=")
            if sign != "=":
                remainder = call(
                    "max" if (sign in "<≤") == (plain is left) else "min", remainder, 0
                )
            growth = _BOUNDED if kind == "O" else _VANISHES
            for wrong in _mismatches(
                plain, estimate
            ):  # first, since the remainder has no value there
                yield self._relation(quotient(wrong, 1), _VANISHES, ("error in sign", "bound"))
            yield self._relation(quotient(remainder, bound), growth, ("remainder", "bound"))
