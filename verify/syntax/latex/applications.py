"""What starts with a letter or a word: a symbol, a function and its argument, a mean."""

from dataclasses import replace
from functools import reduce
from typing import TYPE_CHECKING

from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Cursor, Row, is_list, split
from verify.syntax.latex.context import Unreadable, is_differential, letters_in, spelling
from verify.syntax.latex.heads import CONVENTIONS, DIFFERENTIAL, ORDERS, Over, Symbol, plain_name
from verify.syntax.names import CONSTANTS, FUNCTIONS, is_function_like
from verify.syntax.tree import Call, Name, Node, Number, Span, has_head

if TYPE_CHECKING:
    from verify.syntax.latex.parser import Parser

_BRACKETS = ("()", "[]", "{}")
_MARKS = {"*": "star", "\\star": "star", "+": "plus", "-": "minus", "±": "pm", "\\circ": "circ"}
"""Signs that, as scripts, are part of a name: x^* is x_star."""
_ALSO_NUMBERS = ("E", "P", "beta", "gamma", "zeta", "Gamma", "Phi", "O", "o")
"""These name functions, and often numbers too."""
_CIRCULAR = ("sin", "cos", "tan", "cot")
_LOGARITHMS = ("log", "ln")
_MEANS = ("E_bb", "E_bf", "E")
_PROBABILITIES = ("Pr", "P_bb", "P_bf", "P", "Prob")
_OTHER_NAMES = {"V_bb": "Var", "var": "Var", "cov": "Cov", "Tr": "tr", "trace": "tr"}
_PARTS = {"Re": "Re", "Im": "Im", "Re_frak": "Re", "Im_frak": "Im"}
_HYPERGEOMETRIC = {("1", "1"): "hyp1f1", ("2", "1"): "hyp2f1"}
"""The head for each pair p, q in {}_pF_q."""


def read(parser: "Parser", atom: Atom, cursor: Cursor) -> Node:
    name = _OTHER_NAMES.get(spelling(atom), spelling(atom))
    is_own = (
        name in parser.context.numbers or parser.context.identity(atom) in parser.context.numbers
    )
    is_before_bracket = cursor.next.is_fence(*_BRACKETS)
    is_listing = is_before_bracket and len(split(cursor.next.parts[0], ",;")) > 1
    if atom.kind == "empty":
        return _hypergeometric(parser, atom, cursor)
    if atom.kind == "word" and name in tex.FUNCTION_NAMES and not is_own:
        return _elementary(parser, atom, cursor)
    if name in _MEANS and not is_listing and not atom.primes:
        is_bare = parser.context.identity(atom) in parser.context.bare and not cursor.next.is_fence(
            "[]"
        )
        if atom.font == "bb" or (is_before_bracket and (atom.font or not is_bare)):
            return _operand_of(parser, "E", atom, cursor)
    if name in ("Var", "det", "tr") and not is_own:
        return _operand_of(parser, name, atom, cursor)
    if name in _PARTS and not (is_own or atom.has_scripts) and parser.starts_factor(cursor.next):
        return _operand_of(parser, Symbol(_PARTS[name], is_applied=True), atom, cursor)
    if name in _PROBABILITIES and is_before_bracket and not atom.has_scripts:
        fence = cursor.next
        if atom.font == "bb" or name == "Pr" or any(inner.is_relation for inner in fence.parts[0]):
            events = arguments(parser, cursor.take())
            return parser.scripted(
                parser.call("P", parser.context.span(atom, fence.end), *events), fence, atom
            )
    if name == "Cov" and is_listing and not atom.has_scripts:
        return _covariance(parser, atom, cursor.take())
    if is_differential(atom) and atom.font and cursor.next.kind in ("letter", "fence"):
        variable = parser.factor(cursor)
        return parser.call(DIFFERENTIAL, parser.span(atom, cursor), variable)
    return indicator(parser, atom, cursor) or _symbol(parser, atom, cursor)


def arguments(parser: "Parser", fence: Atom) -> list[Node]:
    """The arguments in a bracket. If any cannot be read, they become one `Unread` node."""
    try:
        return [parser.relations(piece, fence) for piece in split(fence.parts[0], ",;")]
    except Unreadable as failure:
        bare = replace(fence, below=None, above=None, stop=fence.end)
        return [parser.unread(fence.parts[0] or [bare], str(failure))]


def mean(parser: "Parser", first: Atom, fence: Atom, law: Row | None) -> Node:
    found, span = arguments(parser, fence), parser.context.span(first, fence.end)
    if found[1:] or has_head(found[0], "relations"):
        return parser.unread([first, fence], "a mean is of one formula")
    return _averaged(parser, found[0], law, span)


def _averaged(parser: "Parser", body: Node, law: Row | None, span: Span) -> Node:
    if not law:
        return parser.call("E", span, body)
    head = Over("mean", "".join(parser.context.source(law).split()), 0)
    return parser.call(head, span, body, *letters_in(law))


def _covariance(parser: "Parser", atom: Atom, fence: Atom) -> Node:
    """Cov(X, Y), as E[XY] − E[X] E[Y]."""
    pair, span = arguments(parser, fence), parser.context.span(atom, fence.end)
    if len(pair) != 2:
        return parser.unread([atom, fence], "a covariance is of two formulas")
    grouped = [parser.call("group", span, each) for each in pair]
    joint = parser.call("E", span, parser.call("multiply", span, *grouped))
    apart = parser.call("multiply", span, *(parser.call("E", span, each) for each in pair))
    both = parser.call("add", span, joint, parser.call("negate", span, apart))
    return parser.scripted(parser.call("group", span, both), fence, atom)


def indicator(parser: "Parser", atom: Atom, cursor: Cursor) -> Node | None:
    if (atom.text, atom.font) not in (("1", "bf"), ("1", "bb"), ("I", "bb")):
        return None
    event = atom.below or ([cursor.take()] if cursor.next.is_fence(*_BRACKETS) else [atom])
    fence = (
        event[0] if len(event) == 1 and event[0].kind == "fence" else replace(atom, parts=(event,))
    )
    conditions = arguments(parser, fence) if event[0] is not atom else []
    if len(conditions) != 1 or not has_head(conditions[0], "relations"):
        whole = [atom] if atom.below else [atom, *event]
        return parser.unread(whole, "an indicator needs a relation")
    return parser.call("cases", parser.span(atom, cursor), 1, conditions[0], 0)


def _hypergeometric(parser: "Parser", atom: Atom, cursor: Cursor) -> Node:
    letter = cursor.take()
    counts = tuple("".join(a.text for a in each.below or ()) for each in (atom, letter))
    if letter.text != "F" or counts not in _HYPERGEOMETRIC or not cursor.next.is_fence("()"):
        raise parser.context.unreadable(atom, "a script has nothing to go with")
    fence = cursor.take()
    span = parser.context.span(atom, fence.end)
    node = parser.call(_HYPERGEOMETRIC[counts], span, *arguments(parser, fence))
    return parser.scripted(node, fence, atom)


def _argument_continues(parser: "Parser", function: Atom, taken: Row, after: Atom) -> bool:
    """Whether an argument without brackets extends over the next factor, as in sin 2x.

    Only letters that follow with no space surely belong to it; other cases raise a `Doubt`.
    """
    first = taken[0]
    if not parser.starts_factor(after) or after.space >= tex.THIN:
        return False
    is_angle = function.text in _CIRCULAR and taken[-1].text == "pi"
    if is_angle and (after.is_fence("()") or (after.kind == "letter" and after.text != "e")):
        return True  # nobody writes cos 2π(x − y) for x − y
    if after.kind == "word":
        if function.text not in _LOGARITHMS or after.text in _LOGARITHMS:
            return False
        is_long = first.kind in ("number", "fraction")  # as in ln 2cosh x
        kind, is_settled = "logarithm", not is_long
    else:
        is_long = after.kind == "letter" and after.text != "e" and first.kind != "fence"
        is_plain = bool(taken[1:]) or (first.kind != "fraction" and after.above is None)
        kind, is_settled = "argument" if is_long else "factor", is_long and is_plain
    readings = ("it takes in the next factor", "it ends before that")[:: 1 if is_long else -1]
    return parser.context.picks_second(kind, after, *readings, is_settled=is_settled) != is_long


def _bare_argument(parser: "Parser", function: Atom, cursor: Cursor) -> Node:
    """Read an argument that has no brackets, as in sin 2x."""
    context, first, taken = parser.context, cursor.next, [cursor.next]
    node = parser.factor(cursor)
    if first.kind == "word" and first.text in tex.OPERATOR_WORDS:
        return node
    while _argument_continues(parser, function, taken, cursor.next):
        taken.append(cursor.next)
        last = parser.factor(cursor)
        node = parser.call("adjoin", parser.span(first, cursor), node, last)
    name = function.text
    if cursor.next.is_sign("/") and context.picks_second(
        "quotient", cursor.next, f"({name} a)/b", f"{name}(a/b)"
    ):
        cursor.take()
        last = parser.factor(cursor)
        node = parser.call("divide", parser.span(first, cursor), node, last)
    return node


def _bracket(parser: "Parser", function: Atom, cursor: Cursor) -> Atom | None:
    """Take the bracket that holds a function's arguments, or return None if none is next."""
    atom = cursor.next
    if atom.kind == "group" and atom.above is None:
        if any(inner.is_sign("+", "-") for inner in atom.parts[0][1:]):
            readings = "the braces as brackets", "no brackets, as it is shown"
            if parser.context.picks_second("braces", atom, *readings):
                cursor.rest[:1] = atom.parts[0]
                return None
        return cursor.take()
    if not atom.is_fence(*_BRACKETS) or (atom.below and atom.above):
        return None
    touching = [after for after in cursor.rest[1:2] if after.is_fence("()") and not after.space]
    ends = "it ends before this", "it takes this in"
    if (
        function.text in _LOGARITHMS
        and touching
        and parser.context.picks_second("argument", touching[0], *ends)
    ):
        return None
    if atom.above and not atom.is_fence("[]"):
        readings = f"({function.text} a)^b", f"{function.text}(a^b)"
        is_settled = function.font != "bb" and function.text not in _LOGARITHMS
        is_settled |= len(atom.parts[0]) == 1 and atom.parts[0][0].kind != "fraction"
        if parser.context.picks_second("power", atom, *readings, is_settled=is_settled):
            return None
    return cursor.take()


def _operand_of(parser: "Parser", head: str | Symbol, atom: Atom, cursor: Cursor) -> Node:
    """Read E, Var, det, tr, Re or Im with its operand."""
    fence = _bracket(parser, atom, cursor)
    if head == "E" and fence:
        node = mean(parser, atom, fence, atom.below or fence.below)
        fence = replace(fence, below=None)
    else:
        args = arguments(parser, fence) if fence else [_bare_argument(parser, atom, cursor)]
        span = parser.context.span(atom, fence.end if fence else cursor.stop)
        if head == "E":
            node = _averaged(parser, args[0], atom.below, span)
        elif atom.below or args[1:]:
            node = replace(
                parser.unread([atom], f"{atom.text} is of one formula, with no subscript"),
                span=span,
            )
            node = replace(node, args=(*node.args, *args))
        else:
            node = parser.call(head, span, *args)
    node = parser.raised(node, atom.above, parser.span(atom, cursor), atom)
    return parser.scripted(node, fence, atom) if fence else node


def _is_minus_one(row: Row | None) -> bool:
    return [atom.text for atom in row or ()] == ["-", "1"]


def _elementary(parser: "Parser", atom: Atom, cursor: Cursor) -> Node:
    context, head = parser.context, tex.FUNCTION_NAMES[atom.text]
    fence = _bracket(parser, atom, cursor)
    pieces = split(fence.parts[0], ",") if fence else []
    args = [parser.formula(p, fence) for p in pieces] or [_bare_argument(parser, atom, cursor)]
    span = context.span(atom, fence.end if fence else cursor.stop)
    above, is_angle = atom.above, head in ("sin", "cos", "tan") and isinstance(args[0], Number)
    if is_angle and context.picks_second("angle", atom, "radians", "degrees", is_settled=True):
        args = [parser.in_radians(args[0], span)]
    readings = f"the inverse of {head}", f"1/{head}"
    if _is_minus_one(above) and f"a{head}" not in FUNCTIONS:
        inverse = Call(Symbol(f"{head}_inverse", is_applied=True), tuple(args), span)
        return parser.scripted(inverse, fence, atom) if fence else inverse
    if _is_minus_one(above) and not context.picks_second("inverse", atom, *readings):
        head, above = f"a{head}", None
    if head in ("min", "max") and args[1:]:
        node = reduce(lambda a, b: parser.call(head, span, a, b), args)
    elif len(args) not in FUNCTIONS.get(head, ()) or (atom.below and head != "log"):
        node = replace(parser.unread([atom], f"this use of {atom.text} is not known"), span=span)
        node = replace(node, args=(*node.args, *args))
    else:
        node = parser.call(head, span, *args)
    if atom.primes:
        node = parser.call("prime", span, node, atom.primes)
    if head == "log" and atom.below:
        base = parser.call("log", span, parser.formula(atom.below, atom))
        node = parser.call("group", span, parser.call("divide", span, node, base))
    node = parser.raised(node, above, span, atom)
    return parser.scripted(node, fence, atom) if fence else node


def _indices(parser: "Parser", row: Row, atom: Atom) -> list[Node]:
    found: list[Node] = []
    for piece in filter(None, split(row, ",")):
        are_letters = all(each.kind in ("letter", "word") for each in piece[:-1])
        if len(piece) == 1 and piece[0].is_sign(*_MARKS):
            found.append(Name(_MARKS[piece[0].text]))
        elif are_letters and piece[-1].kind in ("letter", "word", "number"):
            found += (
                Name(each.text) if each.kind == "word" else _index(parser, [each], atom)
                for each in piece
            )
        else:
            found.append(_index(parser, piece, atom))
    return found


def _index(parser: "Parser", row: Row, atom: Atom) -> Node:
    if len(row) == 1 and row[0].kind == "letter" and not row[0].has_scripts:
        return Name(spelling(row[0]), span=parser.context.span(row[0]))
    try:
        return parser.formula(row, atom)
    except Unreadable as failure:
        return parser.unread(row, str(failure))


def named(parser: "Parser", atom: Atom) -> tuple[Call, Row | None]:
    """The symbol with its indices, and what is left of its superscript: an exponent."""
    stem, above, upper = spelling(atom), atom.above, []
    mark = above[0] if above and len(above) == 1 and stem != "e" else Atom("empty", "")
    if mark.is_sign(*_MARKS) or (mark.kind == "word" and mark.text not in tex.OPERATOR_WORDS):
        stem, above = f"{stem}_{_MARKS.get(mark.text, mark.text)}", None
    elif mark.is_fence("()") and not mark.has_scripts and mark.parts[0]:
        is_index = len(mark.parts[0]) == 1 or len(split(mark.parts[0], ",")) > 1
        if is_index or parser.context.picks_second("index", mark, "an exponent", "an index"):
            upper, above = [_index(parser, mark.parts[0], mark)], None
    lower = _indices(parser, atom.below or [], atom)
    span = parser.context.span(
        atom,
        atom.stop if above is None or (atom.below and atom.below[0].start > atom.end) else atom.end,
    )
    return Call(Symbol(stem, len(lower), len(upper)), (*lower, *upper), span), above


def _is_applied(parser: "Parser", atom: Atom, symbol: Call, fence: Atom) -> bool:
    """Whether a symbol before a bracket is a function of it, rather than a factor."""
    assert isinstance(symbol.head, Symbol)
    context, stem, name = parser.context, symbol.head.stem, plain_name(symbol)
    if not fence.is_fence(*_BRACKETS) or not fence.parts[0] or (fence.below and fence.above):
        return False
    if name in context.functions and (atom.kind == "word" or name not in _ALSO_NUMBERS):
        return True
    if (
        name in context.numbers
        or stem in ("e", "inf")
        or (stem in ("i", "j") and atom.font == "upright")
    ):
        return False
    if (
        is_list(fence.parts[0])
        or atom.kind == "word"
        or any(inner.is_relation for inner in fence.parts[0])
    ):
        return True
    is_bare, is_called = (
        context.identity(atom) in names for names in (context.bare, context.called)
    )
    is_one = [inner.kind for inner in fence.parts[0] if not inner.above] in (["number"], ["letter"])
    if fence.space >= tex.THIN or (not fence.is_fence("()") and not atom.font):
        return False
    is_usual = stem in ORDERS or replace(symbol.head, is_applied=True) in CONVENTIONS
    is_marked = is_called or atom.primes or atom.font in ("upright", "operator")
    if (is_marked and not is_bare) or (is_one and len(fence.parts[0]) == 1 and not fence.above):
        return name not in CONSTANTS or atom.primes > 0
    if name in CONSTANTS or (atom.above and not symbol.head.above and not is_function_like(name)):
        return False
    is_likely = not is_bare and (is_usual or is_function_like(name))
    readings = (f"the function {name}", "a product")[:: 1 if is_likely else -1]
    is_settled = not is_called if is_bare else (is_usual and stem not in "BSW") or not is_likely
    return context.picks_second(f"call {name}", atom, *readings, is_settled=is_settled) != is_likely


def _symbol(parser: "Parser", atom: Atom, cursor: Cursor) -> Node:
    symbol, exponent = named(parser, atom)
    assert isinstance(symbol.head, Symbol)
    head = symbol.head
    if not _is_applied(parser, atom, symbol, cursor.next):
        head = replace(head, stem=head.stem + "_prime" * atom.primes)
        is_number_sequence = atom.font == "operator" and head in CONVENTIONS
        node: Node = replace(symbol, head=CONVENTIONS[head][1] if is_number_sequence else head)
        node = node if symbol.args else Name(head.stem, span=symbol.span)
        return parser.raised(node, exponent, parser.context.span(atom), atom)
    fence = cursor.take()
    if _is_minus_one(exponent):
        head, exponent = replace(head, stem=f"{head.stem}_inverse"), None
    span = parser.context.span(atom, fence.end)
    separators = "".join(each.text for each in fence.parts[0] if each.is_sign(",", ";"))
    head = replace(head, is_applied=True, separators=separators * (len({*separators}) > 1))
    node = Call(head, (*symbol.args, *arguments(parser, fence)), span)
    node = parser.call("prime", span, node, atom.primes) if atom.primes else node
    return parser.scripted(parser.raised(node, exponent, span, atom), fence, atom)
