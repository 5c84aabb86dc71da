"""Refuse the spellings that people read in two ways, and show both readings."""

import re
from collections.abc import Collection

from verify.errors import InputError, TwoReadings, pointing_at
from verify.syntax.names import (
    CONSTANTS,
    FUNCTIONS,
    SYNONYMS,
    is_function_like,
    is_symbol,
    spelled_out,
)
from verify.syntax.tree import Call, Name, Node, Number, Span, children, has_head, walk

_HINTS = {
    **dict.fromkeys("Oo", ". For an order of growth, end the claim with, say, as n -> inf"),
    "P": ". A probability holds a relation, as in P(z > 1)",
}


def _span(node: Node) -> Span:
    assert isinstance(node, Number | Name | Call)
    return node.span


def error_at(node: Node, message: str, kind: type[InputError] = InputError) -> InputError:
    span = _span(node)
    return pointing_at(span.text, span.start, message, kind)


def source(node: Node) -> str:
    return str(_span(node))


def _two_readings(
    node: Node, first: str, second: str, kind: type[InputError] = InputError
) -> InputError:
    return error_at(node, f"this has two readings: {first} and {second}. Add brackets", kind)


def _is_call(node: Node) -> bool:
    """Whether the node's text starts with the name of a function."""
    if not (isinstance(node, Call) and node.args and source(node)[:1].isalpha()):
        return False
    return node.head == "power_of_function" or _span(node.args[0]).start > node.span.start


def _argument(node: Node) -> Node:
    return children(children(node)[0] if has_head(node, "power_of_function") else node)[-1]


def _is_bare(node: Node) -> bool:
    """Whether it is a call whose argument has no brackets."""
    return _is_call(node) and _span(_argument(node)).stop == _span(node).stop


def _ambiguous_argument(node: Node, after: str, kind: type[InputError] = InputError) -> InputError:
    """The error for a call followed by `after`, which may lie outside its argument or inside."""
    span, argument = _span(node), _span(_argument(node))
    name = span.text[span.start : argument.start].rstrip("([ ").replace("√", "sqrt")
    marked = f"({argument})" if argument.stop < span.stop else argument
    return _two_readings(node, f"{name}({argument}){after}", f"{name}({marked}{after})", kind)


def _check_marked(node: Call) -> None:
    """Refuse `tanh h^2`, `log n!`, `log (1 + x)^2`, `E(z - 1)^2`: ^ or ! may be in the argument."""
    base = node.args[0]
    typed, mark = source(base), node.span.text[_span(base).stop : node.span.stop]
    if _is_bare(base) and node.head == "power":
        raise _ambiguous_argument(base, mark)
    is_bare = _is_bare(base) or (typed.startswith("√") and typed[-1] not in ")]}")
    # These brackets may only hold a sum or a product together.
    is_loose = bool(re.match(r"\w+\s+\(|E\(|log\s|ln\s", typed)) and len(children(base)) == 1
    is_loose = (
        is_loose
        and _is_call(base)
        and (
            has_head(base, "log")
            or has_head(_argument(base), "add", "multiply", "adjoin", "divide")
        )
    )
    if is_loose or (is_bare and node.head == "factorial"):
        raise _ambiguous_argument(base, mark, TwoReadings)


def _check_quotient(above: Node, below: Node) -> None:
    """Refuse `cos pi/3`, which may be cos(π/3). `sin x/x` and `sin x / 2` are plain quotients."""
    last = _last_factor(above)
    if _is_bare(last) and _span(last).stop + 1 == _span(below).start:
        argument = _argument(last)
        is_apart = _is_call(below) or _is_call(argument) or argument.free & below.free
        if not is_apart:
            raise _ambiguous_argument(last, f"/{source(below)}", TwoReadings)


def _check_product(left: Node, right: Node) -> None:
    """Refuse an ambiguous product without a sign, such as `1/2 x`, `sin 2x` or `e^2x`."""
    last, first, factor = _last_factor(left), _first_operand(right), source(right)
    if isinstance(left, Call) and left.head == "divide":
        above, below = map(source, left.args)
        raise _two_readings(left, f"({above}/{below})*{factor}", f"{above}/({below}*{factor})")
    if isinstance(first, Number) and (first is right or source(last)[-1].isdigit()):
        raise error_at(right, "a sign is missing before this number")
    if _is_bare(last) and not _is_call(first):
        raise _ambiguous_argument(last, f"*{factor}")
    if isinstance(last, Call) and source(last).startswith("√") and last.head == "sqrt":
        inside = source(last.args[0])
        if not inside.endswith(")"):
            raise _two_readings(last, f"sqrt({inside})*{factor}", f"sqrt({inside}*{factor})")
    is_touching = _span(last).stop == _span(right).start
    if is_touching and isinstance(last, Call) and last.head == "power" and isinstance(first, Name):
        base, exponent = map(source, last.args)
        if exponent[-1] not in ")]}⁰¹²³⁴⁵⁶⁷⁸⁹":
            raise _two_readings(
                last, f"({base}^{exponent})*{factor}", f"{base}^({exponent}*{factor})"
            )


def _last_factor(node: Node) -> Node:
    while isinstance(node, Call) and node.head in ("multiply", "adjoin", "negate"):
        node = node.args[-1]
    return node


def _first_operand(node: Node) -> Node:
    while isinstance(node, Call) and node.head in ("power", "factorial"):
        if _span(node.args[0]).start != node.span.start:
            break
        node = node.args[0]
    return node


def _name_before_bracket(node: Call) -> tuple[Name, Call] | None:
    """In `f(x)` or `f^2(x)`, the name and the bracket."""
    last, first = _last_factor(node.args[0]), _first_operand(node.args[1])
    if isinstance(last, Call) and last.head == "power" and not last.args[1].free:
        last = last.args[0]
    if isinstance(last, Name) and isinstance(first, Call) and first.head == "group":
        return last, first
    return None


def _check_call_or_product(
    node: Call, name: Name, bracket: Call, numbers: Collection[str], functions: Collection[str]
) -> None:
    """Refuse `a(...)` if a may be a function: by its name, or since a product needs no bracket.

    A product needs one only around a sum, a fraction, a sign, or the base of a power.
    """
    inside, is_touching = bracket.args[0], name.span.stop == bracket.span.start
    is_needless = is_touching and not has_head(inside, "add", "divide", "negate")
    if not (isinstance(inside, Name | Number) or node.args[1] is bracket):
        is_needless = False
    is_known = name.name in FUNCTIONS and not bracket.span.text[bracket.span.start - 1].isspace()
    is_function = name.name in functions or (
        (is_known or is_function_like(name.name)) and name.name not in numbers
    )
    if is_function and is_known:
        message = (
            "this has two readings: a power of the function, and a product. Write f(x)^2, or a *"
        )
        raise error_at(name, message, TwoReadings)
    if is_function or (is_needless and name.name not in CONSTANTS):
        typed = f"{source(name)}{source(bracket)}"
        raise error_at(
            name,
            f"{typed} has two readings: the unknown function {name.name!r}, and the product "
            f"{source(name)}*{source(bracket)}. For the product, write the *"
            + _HINTS.get(name.name, ""),
            TwoReadings,
        )


def check_one_reading(tree: Node, values: Collection[str], functions: Collection[str] = ()) -> None:
    """Raise InputError if the text of the tree is ambiguous.

    `values` are names that were given numbers. `functions` stand for functions of a fixed variable.
    """
    nodes = list(walk(tree))
    products = [node for node in nodes if isinstance(node, Call) and node.head == "adjoin"]
    called = [(node, *pair) for node in products if (pair := _name_before_bracket(node))]
    before_brackets = {id(name) for _, name, _ in called}
    numbers = {n.name for n in nodes if isinstance(n, Name) and id(n) not in before_brackets}
    for node in nodes:
        if not isinstance(node, Call):
            continue
        if node.head == "adjoin":
            _check_product(*node.args)
        elif node.head == "divide":
            _check_quotient(*node.args)
        elif node.head == "power":
            _check_marked(node)
        elif node.head == "factorial" and source(node).endswith("!"):
            if source(node.args[0]).endswith("!"):
                raise error_at(node, "n!! has two readings: the double factorial, and (n!)!")
            _check_marked(node)
        elif _is_call(node) and has_head(node.args[0], "add"):
            _check_function_or_number(node, {*numbers, *values})
    for node, name, bracket in called:
        if name.name not in values:
            _check_call_or_product(node, name, bracket, numbers, functions)


def _check_function_or_number(node: Call, numbers: Collection[str]) -> None:
    """Refuse γ(1 − γ) and the like, in which the function's name is also used as a number."""
    typed = source(node)[: _span(node.args[0]).start - node.span.start].rstrip("([ ")
    name = spelled_out(typed) if typed.isalpha() else ""
    if name in numbers and is_symbol(name) and SYNONYMS.get(name, name) == node.head:
        raise error_at(
            node,
            f"{source(node)} has two readings, since {typed} is also a number here: the function, "
            f"and the product {typed}*({source(node.args[0])}). Write the *, or rename the number",
            TwoReadings,
        )
