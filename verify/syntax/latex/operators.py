"""What binds a variable: sums, products, limits, extrema, derivatives and values at a point."""

from collections.abc import Iterable
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import TYPE_CHECKING

from verify.syntax.latex import applications, ranges
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Cursor, Row, is_operand, rows_in, split
from verify.syntax.latex.context import Doubt, is_differential, letters_in, spelling
from verify.syntax.latex.heads import ANTIDERIVATIVE, BINDERS, Over, Symbol, plain_name
from verify.syntax.names import CONSTANTS
from verify.syntax.tree import Call, Name, Node, Span, children, has_head, walk

if TYPE_CHECKING:
    from verify.syntax.latex.parser import Parser

INTEGRALS = {"\\int": 1, "\\iint": 2, "\\iiint": 3}
SIGNS = ("\\sum", "\\prod", "\\partial", *INTEGRALS)
_EXTREMA = {
    "max": "maximum",
    "sup": "maximum",
    "min": "minimum",
    "inf": "minimum",
    **{name: name for name in ("argmax", "argmin", "root")},
}
_USUAL_VARIABLES = ("x", "y", "z", "t", "u", "s", "v", "r", "w")


def read(parser: "Parser", cursor: Cursor) -> Node | None:
    """Read the operator that is next, with its body. None if there is none."""
    atom = cursor.next
    if atom.is_word("arg") and cursor.rest[1:] and cursor.rest[1].is_word("max", "min"):
        atom = replace(cursor.rest[1], text=f"arg{cursor.rest[1].text}", start=atom.start)
        cursor.rest[:2] = [atom]
    if atom.is_sign("\\sum", "\\prod"):
        return _sum_or_product(parser, cursor.take(), cursor)
    if atom.is_word("lim", "limsup", "liminf"):
        return _limit(parser, cursor.take(), cursor)
    if atom.is_word(*_EXTREMA) and atom.below:
        return _extremum(parser, cursor.take(), cursor)
    if atom.is_sign(".") and atom.side == "left":
        return _up_to_a_bar(parser, cursor.take(), cursor)
    return _derivative(parser, cursor)


def variable_at(parser: "Parser", atom: Atom) -> Node:
    symbol, _ = applications.named(
        parser,
        replace(atom, above=None, stop=atom.end) if not atom.below else replace(atom, above=None),
    )
    assert isinstance(symbol.head, Symbol)
    stem = symbol.head.stem + "_prime" * atom.primes
    return (
        replace(symbol, head=replace(symbol.head, stem=stem))
        if symbol.args
        else Name(stem, span=symbol.span)
    )


def first_term(row: Row) -> Row:
    """The row's first term: up to a relation, or to a + or − between operands."""
    for index, (before, atom) in enumerate(pairwise(row), 1):
        if atom.is_relation or (atom.is_sign("+", "-", "±", "∓") and is_operand(before)):
            return row[:index]
    return row


def _has_free(row: Row, variables: Row) -> bool:
    """Whether the row has one of the variables, and no operator that could bind it."""
    atoms = [atom for inner in rows_in(row) for atom in inner]
    binds = any(
        atom.is_sign(*SIGNS, "|")
        or atom.is_word("lim", *_EXTREMA)
        or (atom.kind == "fence" and atom.below)
        for atom in atoms
    )
    return not binds and not {*letters_in(row)}.isdisjoint(map(Name, map(spelling, variables)))


def _body(parser: "Parser", operator: Atom, cursor: Cursor, variables: Row) -> Node:
    """Read an operator's body: the next term, and the terms after it that hold its variable."""

    def ends(rest: Cursor) -> bool:
        term = first_term(rest.rest)
        is_break = rest.next.is_sign("*", "/", *SIGNS) or rest.next.space >= tex.THIN
        if operator.text != "\\prod" or not (is_break and term):
            return False
        if rest.next.is_sign("\\prod") and {*letters_in(term)} >= {*letters_in(variables)}:
            return {*letters_in(ranges.variables_under(rest.next))} >= {*letters_in(variables)}
        if rest.next.is_relation or rest.next.is_sign("+", "-"):
            return False
        readings = "the product ends here", "it goes on"
        return {*letters_in(term)}.isdisjoint(letters_in(variables)) and not (
            parser.context.picks_second(
                "reach", rest.next, *readings, is_settled=rest.next.is_sign(*SIGNS)
            )
        )

    first, terms = cursor.next, [parser.signed(cursor, lambda rest: parser.product(rest, ends))]
    while cursor.next.is_sign("+", "-") and _has_free(first_term(cursor.rest), variables):
        readings = f"this term is within the {operator.text.lstrip(chr(92))}", "it is outside"
        if parser.context.picks_second(
            "terms", cursor.next, *readings, is_settled=operator.kind == "word"
        ):
            break
        terms.append(parser.signed(cursor, parser.product))
    return parser.call("add", parser.span(first, cursor), *terms) if terms[1:] else terms[0]


def over(
    parser: "Parser", operation: str, operator: Atom, body: Node, variables: list[Node], span: Span
) -> Node:
    """The node for an operator whose range is only named, as in a sum over i ∈ S."""
    scripts = [operator.below or [], operator.above or []]
    text = "^".join("".join(parser.context.source(script).split()) for script in scripts)
    others = [name for name in letters_in([*scripts[0], *scripts[1]]) if name not in variables]
    return parser.call(Over(operation, text, len(variables)), span, body, *variables, *others)


def _sum_or_product(parser: "Parser", operator: Atom, cursor: Cursor) -> Node:
    """Read a sum or a product."""
    head = "sum" if operator.text == "\\sum" else "product"
    found, listed = ranges.under(parser, operator), ranges.members(parser, operator)
    variables = [found.variable] if found and found.variable else ranges.variables_under(operator)
    body = _body(parser, operator, cursor, variables)
    span, names = parser.span(operator, cursor), [variable_at(parser, each) for each in variables]
    if listed:
        values = (parser.call("at", span, body, names[0], member) for member in listed[1])
        joined = reduce(
            lambda a, b: parser.call("add" if head == "sum" else "multiply", span, a, b), values
        )
        return parser.call("group", span, joined)
    if not found or (operator.below and operator.below[1].is_sign("∈") and not found.is_whole):
        return over(parser, head, operator, body, names, span)
    start, stop = found.start, found.stop
    start = parser.call("add", span, start, 1) if found.strict[0] else start
    stop = (
        parser.call("add", span, stop, parser.call("negate", span, 1)) if found.strict[1] else stop
    )
    return parser.call(head, span, body, names[0], start, stop)


def _extremum(parser: "Parser", operator: Atom, cursor: Cursor) -> Node:
    found = ranges.under(parser, operator)
    variables = [found.variable] if found and found.variable else ranges.variables_under(operator)
    body = _body(parser, operator, cursor, variables)
    span, names = parser.span(operator, cursor), [variable_at(parser, each) for each in variables]
    # 1 ≤ k ≤ n is a range of whole numbers, and k ∈ [1, n] is an interval.
    is_interval = any(atom.is_sign("∈") for atom in operator.below or ())
    if not found or found.is_whole or (variables[0].text in ranges.COUNTERS and not is_interval):
        return over(parser, operator.text, operator, body, names, span)
    return parser.call(_EXTREMA[operator.text], span, body, names[0], found.start, found.stop)


def approach(parser: "Parser", row: Row) -> tuple[Atom, Node, int] | None:
    """The variable, the point and the side in x → 0⁺."""
    if len(row) < 3 or row[0].kind != "letter" or not row[1].is_sign(*tex.ARROWS):
        return None
    *point, last = row[2:]
    side, marks = tex.ARROWS[row[1].text], last.above or last.below or [last]
    if len(marks) == 1 and marks[0].is_sign("+", "-"):
        side = 1 if marks[0].text == "+" else -1
        last = replace(last, stop=last.end, above=None, below=last.below if last.above else None)
    point += [last] * (last.kind != "sign")
    if any(atom.is_sign(",", "\\\\") for atom in point):
        return None
    is_infinite = any(atom.text == "inf" for atom in point)
    return row[0], parser.formula(point, row[-1]), 0 if is_infinite else side


def _limit(parser: "Parser", operator: Atom, cursor: Cursor) -> Node:
    found = approach(parser, operator.below or [])
    variables = ranges.variables_under(operator)
    body = _body(parser, operator, cursor, variables)
    span, names = parser.span(operator, cursor), [variable_at(parser, each) for each in variables]
    if not found or operator.text != "lim":
        return over(parser, operator.text, operator, body, names, span)
    (name,), (_, point, side) = names, found
    # A one-sided limit of f at a is the limit of f(a ± 1/x) as x → ∞.
    if side:
        step = parser.call("divide", span, 1, name)
        near = parser.call(
            "add", span, point, step if side > 0 else parser.call("negate", span, step)
        )
        body, point = parser.call("at", span, body, name, near), Name("inf", span=span)
    return parser.call("limit", span, body, name, point)


def _symbols(node: Node) -> list[Node]:
    """The distinct variables in a formula, leaving out indices and constants."""
    if isinstance(node, Call) and not (isinstance(node.head, Symbol) and not node.head.is_applied):
        args = node.args[node.head.indices :] if isinstance(node.head, Symbol) else node.args
        return list(dict.fromkeys(symbol for arg in args for symbol in _symbols(arg)))
    return (
        [node]
        if isinstance(node, Call) or (isinstance(node, Name) and node.name not in CONSTANTS)
        else []
    )


def variable_of(parser: "Parser", body: Node, atom: Atom, ends: Iterable[Node]) -> Node:
    """Guess the variable of a notation that does not name it, such as [f]_a^b."""

    def name(symbol: Node) -> str:
        return symbol.name if isinstance(symbol, Name) else plain_name(symbol)  # type: ignore[arg-type]

    taken, found = [symbol for end in ends for symbol in _symbols(end)], _symbols(body)
    for likely in (
        [symbol for symbol in found if symbol not in taken],
        [symbol for symbol in found if name(symbol) in parser.context.all_variables],
        [symbol for symbol in found if name(symbol) in _USUAL_VARIABLES],
    ):
        found = [symbol for symbol in found if symbol in likely] or found
    if not found:
        raise parser.context.unreadable(atom, "this has no variable")
    readings = [f"the variable is {name(symbol)}" for symbol in found]
    return found[
        parser.context.choose(Doubt("variable", parser.context.span(atom), readings))
        if found[1:]
        else 0
    ]


def binds(node: Node) -> bool:
    return any(has_head(part, *BINDERS, ANTIDERIVATIVE) for part in walk(node))


def _is_infinite(node: Node) -> bool:
    return Name("inf") in walk(node)


def _may_be_held(symbol: Node, body: Node) -> bool:
    """Whether it is like the y of ∂f(x, y)/∂x|_y."""
    slopes = (part for part in walk(body) if has_head(part, "diff"))
    return any(symbol != children(each)[1] and symbol in _symbols(each) for each in slopes)


def evaluated(parser: "Parser", body: Node, bar: Atom, span: Span) -> Node:
    """The value f|_{x=a}, or the difference [f]_a^b. An infinite end gives a limit."""
    named: list[Node] = []
    ends = []
    for script in filter(None, (bar.above, bar.below)):
        *variable, value = split(script, "=")
        if variable and [atom.kind for row in variable for atom in row] != ["letter"]:
            raise parser.context.unreadable(bar, "one variable takes a value here")
        named += [variable_at(parser, row[0]) for row in variable]
        ends.append(parser.formula(value, bar))
    if not named and len(ends) == 1 and _may_be_held(ends[0], body):
        problem = "this may name the point or what is held fixed; write x = a, or leave it out"
        raise parser.context.unreadable(bar, problem)
    name = named[0] if named else variable_of(parser, body, bar, ends)
    upper, *lower = (
        parser.call("limit" if _is_infinite(end) else "at", span, body, name, end) for end in ends
    )
    if not lower:
        return upper
    return parser.call(
        "group", span, parser.call("add", span, upper, parser.call("negate", span, *lower))
    )


def _up_to_a_bar(parser: "Parser", opening: Atom, cursor: Cursor) -> Node:
    r"""Read \left. f \right|_a."""
    depth = 0
    for index, atom in enumerate(cursor.rest):
        depth += atom.is_sign(".") - (atom.is_sign("|") and atom.side == "right")
        if depth < 0 and atom.below:
            body, cursor.rest = parser.formula(cursor.rest[:index], atom), cursor.rest[index:]
            return evaluated(parser, body, cursor.take(), parser.span(opening, cursor))
    raise parser.context.unreadable(opening, "this bracket is never closed")


def coefficient(parser: "Parser", cursor: Cursor) -> Node | None:
    """Read [x^n] f, the coefficient of xⁿ in f. A mere factor xⁿ would need no bracket."""
    match cursor.rest:
        case [fence, after, *_] if (
            fence.is_fence("[]") and not fence.has_scripts and len(fence.parts[0]) == 1
        ):
            (power,) = fence.parts[0]
            is_named = after.space == tex.THIN or Name(spelling(power)) in letters_in(
                first_term(cursor.rest[1:])
            )
            if (
                power.kind == "letter"
                and power.above
                and is_named
                and (parser.starts_factor(after) or after.space == tex.THIN)
            ):
                cursor.take()
                body, order = (
                    parser.signed(cursor, parser.product),
                    parser.formula(power.above, power),
                )
                return parser.call(
                    "coefficient",
                    parser.span(fence, cursor),
                    body,
                    variable_at(parser, power),
                    order,
                )
    return None


def is_d(atom: Atom) -> bool:
    return is_differential(atom) or atom.is_sign("\\partial")


def _derivative(parser: "Parser", cursor: Cursor) -> Node | None:
    atom = cursor.next
    if atom.is_sign("\\partial") and atom.below:
        top, wrt = [atom], [replace(each, above=atom.above) for each in atom.below]
    elif atom.text == "\\frac" and all(part and is_d(part[0]) for part in atom.parts):
        top, bottom = atom.parts
        wrt = bottom[1::2]
        if len(bottom) % 2 or not all(map(is_d, bottom[::2])) or atom.has_scripts:
            return None
        if top[1:] and not top[0].font and Name("d") in letters_in(top[1:]):
            return None
    else:
        return None
    if any(each.kind != "letter" or is_differential(each) for each in wrt):
        return None
    cursor.take()
    orders = [parser.formula(each.above, each) if each.above else parser.one for each in wrt]
    stated = parser.formula(top[0].above, atom) if top[0].above else parser.one
    total = sum(getattr(order, "value", 0) for order in orders)
    if atom.kind == "fraction" and not (top[0].above or wrt[1:]) and wrt[0].above:
        return _by_a_power(parser, cursor, atom, orders[0])
    if [stated] != orders and getattr(stated, "value", None) != total and atom.kind == "fraction":
        raise parser.context.unreadable(atom, "the orders of this derivative do not agree")
    node = parser.formula(top[1:], atom) if top[1:] else _differentiated(parser, cursor, wrt)
    for each, order in zip(wrt, orders, strict=True):
        node = parser.call(
            "diff", parser.span(atom, cursor), node, variable_at(parser, each), order
        )
    return node


def _by_a_power(parser: "Parser", cursor: Cursor, fraction: Atom, exponent: Node) -> Node:
    """The derivative with respect to a power, as in ∂f/∂σ² = (∂f/∂σ)/(∂σ²/∂σ)."""
    top, (_, letter) = fraction.parts
    body = (
        parser.formula(top[1:], fraction) if top[1:] else _differentiated(parser, cursor, [letter])
    )
    span, variable = parser.span(fraction, cursor), variable_at(parser, letter)
    power = parser.call("power", span, variable, exponent)
    slopes = (parser.call("diff", span, each, variable, parser.one) for each in (body, power))
    return parser.call("group", span, parser.call("divide", span, *slopes))


def _differentiated(parser: "Parser", cursor: Cursor, variables: Row) -> Node:
    """Read the formula to which a preceding d/dx applies."""
    first = cursor.next

    def ends(rest: Cursor) -> bool:
        goes_on = parser.starts_factor(rest.next) or rest.next.is_sign("*")
        if rest.next.is_sign("|") or (goes_on and rest.next.is_sign("\\partial")):
            return True
        readings = "the derivative takes in the next factor", "it ends before that"
        return (
            goes_on
            and _has_free(first_term(rest.rest), variables)
            and parser.context.picks_second(
                "derivative", rest.next, *readings, is_settled=first.kind != "fence"
            )
        )

    return parser.signed(cursor, lambda rest: parser.product(rest, ends))
