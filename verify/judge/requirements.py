"""What an operation needs of its arguments in order to have a real value."""

from dataclasses import dataclass

from verify.algebra.facts import NONNEGATIVE, NONZERO, POSITIVE, Signs
from verify.judge.model import Observable
from verify.special import Special
from verify.syntax import rules
from verify.syntax.rules import row_of
from verify.syntax.tree import Call, Node, Number, call, difference, substituted


@dataclass(frozen=True)
class Requirement:
    """That a formula has one of these signs."""

    formula: Node
    signs: Signs
    is_necessary: bool = True
    """If False, the condition is sufficient for a value, but not necessary."""


def _constant(node: Node) -> Number | None:
    """The node as a number, if it is a literal fraction such as −1/2."""
    match node:
        case Call("negate", (inner,)) if found := _constant(inner):
            return Number(-found.value)
        case Call("divide", (above, Number(below))) if below and (found := _constant(above)):
            return Number(found.value / below)
    return node if isinstance(node, Number) else None


def has_one_condition(row: Special) -> bool:
    return len(row.real_if) == 1


def requirements(node: Node) -> list[Requirement]:
    match node:
        case Call("divide", (_, u)) | Call("coth" | "csch", (u,)):
            return [Requirement(u, NONZERO)]
        case Call(head, args) if (row := row_of(head)) and has_one_condition(row):
            values = rules.arguments(row, args)
            tests = rules.tests(row.real_if[0])
            return [
                Requirement(substituted(t.formula, values), t.wanted)
                for t in tests
                if not isinstance(t.wanted, str)
            ]
        case Call("polygamma", (order, u)):
            return [Requirement(order, NONNEGATIVE), Requirement(u, POSITIVE, False)]
        case Call("rf", (u, count)):
            return [Requirement(call("add", u, count), POSITIVE, False)]
        case Call("log" | "loggamma", (u,)):
            return [Requirement(u, POSITIVE)]
        case Call("sqrt", (u,)):
            return [Requirement(u, NONNEGATIVE)]
        case Call("asin" | "acos" | "atanh" as head, (u,)):
            signs = POSITIVE if head == "atanh" else NONNEGATIVE
            return [Requirement(difference(1, u), signs), Requirement(call("add", 1, u), signs)]
        case Call("acosh", (u,)):
            return [Requirement(difference(u, 1), NONNEGATIVE)]
        case Call("tan" | "sec" | "cot" | "csc" as head, (u,)):
            return [Requirement(call("cos" if head in ("tan", "sec") else "sin", u), NONZERO)]
        case Call(Observable(takes_control=True, takes_diagonal=has_diagonal), args):
            return [Requirement(args[1 + has_diagonal], NONNEGATIVE)]
        case Call("zeta", (u,)):
            return [Requirement(difference(u, 1), NONZERO)]
        case Call("power", (base, exponent)):
            if (power := _constant(exponent)) is None:
                return [Requirement(base, POSITIVE, False)]
            if power.value.denominator > 1:
                return [Requirement(base, POSITIVE if power.value < 0 else NONNEGATIVE)]
            return [Requirement(base, NONZERO)] if power.value < 0 else []
        case Call("gamma", (u,)):
            return [Requirement(u, POSITIVE, False)]
        case Call("factorial" | "binomial" | "stirling2" as head, args):
            counts = args if head == "stirling2" else args[:1]
            return [Requirement(call("add", u, 1), POSITIVE, False) for u in counts]
    return []
