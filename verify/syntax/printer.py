"""Write a tree as text that reads back as the same formula, or as LaTeX."""

from collections.abc import Callable
from decimal import Decimal

from verify.special import SPECIAL
from verify.syntax.ambiguity import source
from verify.syntax.names import CONSTANTS, FUNCTIONS, GREEK
from verify.syntax.reader import Chain
from verify.syntax.tree import (
    GUARD,
    Binder,
    Call,
    Defined,
    Name,
    Node,
    Number,
    children,
    has_head,
    number,
)

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_LEVELS = {"add": _SUM, "negate": _SUM, "multiply": _PRODUCT, "divide": _PRODUCT, "power": _POWER}
"""The precedence of each head. An operand of lower precedence than needed gets brackets."""


def _level(node: Node) -> int:
    if isinstance(node, Number):
        return _SUM if node.value < 0 else _PRODUCT if node.value.denominator > 1 else _ATOM
    return _LEVELS.get(str(node.head), _ATOM) if isinstance(node, Call) else _ATOM


def _joined(terms: tuple[Node, ...], write: Callable[[Node], str]) -> str:
    later = (
        f"- {write(children(term)[0])}" if has_head(term, "negate") else f"+ {write(term)}"
        for term in terms[1:]
    )
    first = f"-{write(children(terms[0])[0])}" if has_head(terms[0], "negate") else write(terms[0])
    return " ".join([first, *later])


def _integer(value: int) -> str:
    digits = str(Decimal(value))  # str(int) stops at 4300 digits
    zeros = len(digits) - len(digits.rstrip("0"))
    return f"{digits[:-zeros]}e{zeros}" if zeros > 6 else digits


def _event(weight: Node, *, is_negated: bool = False) -> str | None:
    """The relation that this is the indicator of: s² or (s² ± s)/2 for s = sign(a − b), or 1 minus one."""
    match weight:
        case Call("add", (one, Call("negate", (other,)))) if one == number(1):
            return _event(other, is_negated=not is_negated)
        case Call("divide", (Call("add", (square, side)), two)) if two == number(2):
            sides = [Call("negate", children(square)[:1]), *children(square)[:1]]
            signs = ("<≥", ">≤")[sides.index(side)] if side in sides else ""
        case _:
            square, signs = weight, "≠="
    match square:
        case Call("power", (Call("sign", (Call("add", (a, Call("negate", (b,)))),)), two)):
            is_event = signs and two == number(2)
            return f"{to_text(a)} {signs[is_negated]} {to_text(b)}" if is_event else None
    return None


def to_text(node: Node, least: int = _SUM) -> str:
    """A tree without group nodes as text, in brackets if its precedence is below `least`.

    A head that is an object is written by its own method `written`.
    """
    if event := _event(node):
        return f"cases(1, {event}, 0)"
    if _level(node) < least:
        return f"({to_text(node)})"
    match node:
        case Number(value):
            below = f"/{_integer(value.denominator)}" * (value.denominator > 1)
            if below.startswith("/1e") and value.numerator % 10:
                return f"{value.numerator}e-{below[3:]}"
            return _integer(value.numerator) + below
        case Name(name):
            return name
        case Binder("mean", _, body):
            return f"E[{to_text(body)}]"
        case Binder("sum", variable, body, (_, Call("floor", (weight,)))) if variable.name == GUARD:
            return f"cases({to_text(body)}, {_event(weight) or to_text(weight) + ' = 1'}, 0)"
        case Binder(head, variable, body, args) if head.endswith("order limit"):
            return f"{to_text(body)} near {variable.name} = {to_text(args[0])}"
        case Binder(head, variable, body, args):
            shown = args[1:] if head in ("coefficient", "diff") else args
            text = f"{head.split()[-1]}({', '.join(map(to_text, (body, variable, *shown)))})"
            is_moved = head == "diff" and args[0] != Name(variable.name)
            return f"at({text}, {variable.name}, {to_text(args[0])})" if is_moved else text
        case Call("add", terms):
            return _joined(terms, lambda term: to_text(term, _PRODUCT))
        case Call("negate", (inner,)):
            return f"-{to_text(inner, _PRODUCT)}"
        case Call("multiply" | "divide" as head, (left, right)):
            return f"{to_text(left, _PRODUCT)}{'*/'[head == 'divide']}{to_text(right, _POWER)}"
        case Call("power", (base, exponent)):
            return f"{to_text(base, _ATOM)}^{to_text(exponent, _ATOM)}"
        case Call("relations", parts):
            return " ".join(map(to_text, parts))
        case Call("list", items):
            return f"[{', '.join(map(to_text, items))}]"
        case Call(str(head), args):
            return f"{head}({', '.join(map(to_text, args))})" if args else head
    return str(node.head.written([to_text(arg) for arg in node.args]))  # type: ignore[attr-defined]


SIGNS = {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx"}
SIGNS |= {"~": r"\sim", "≲": r"\lesssim", "≳": r"\gtrsim", "≍": r"\asymp"}
_CAPITALS = (
    "Gamma",
    "Delta",
    "Theta",
    "Lambda",
    "Xi",
    "Pi",
    "Sigma",
    "Upsilon",
    "Phi",
    "Psi",
    "Omega",
)
_TEX_OPERATORS = {"exp", "log", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh"}
_TEX_OPERATORS |= {"coth", "min", "max", "det"}
_TEMPLATES = {
    "group": r"\left(#0\right)",
    "negate": "-#0",
    "adjoin": r"#0\,#1",
    "multiply": r"#0 \cdot #1",
    "abs": r"\left|#0\right|",
    "E": r"\mathbb{E}\left[#0\right]",
    "Var": r"\operatorname{Var}\left[#0\right]",
    "gamma": r"\Gamma\left(#0\right)",
    "zeta": r"\zeta\left(#0\right)",
    "stirling2": r"S\left(#0, #1\right)",
    "density": r"p\left(#0\right)",
    "O": r"O\left(#0\right)",
    "o": r"o\left(#0\right)",
    "transpose": r"{\left(#0\right)}^{\top}",
    "floor": r"\left\lfloor #0 \right\rfloor",
    "loggamma": r"\log\Gamma\left(#0\right)",
    "polygamma": r"\psi^{(#0)}\left(#1\right)",
    "rf": r"\left(#0\right)^{\overline{#1}}",
    **{
        name: row.latex.replace("(", r"\left(").replace(")", r"\right)")
        for name, row in SPECIAL.items()
    },
}
"""The LaTeX for each head, with #k for its k-th argument."""
# Templates that set their arguments apart, as \frac does, so that these need no brackets.
_LAYOUTS = {
    "divide": r"\frac{#0}{#1}",
    "sqrt": r"\sqrt{#0}",
    "binomial": r"\binom{#0}{#1}",
    "sum": r"\left(\sum_{#1=#2}^{#3} #0\right)",
    "product": r"\left(\prod_{#1=#2}^{#3} #0\right)",
    "integral": r"\int_{#2}^{#3} #0\,\mathrm{d}#1",
    "limit": r"\left(\lim_{#1 \to #2} #0\right)",
    "at": r"\left.#0\right|_{#1=#2}",
    "coefficient": r"\left([{#1}^{#2}]\,#0\right)",
    "diff": r"\left(\frac{\partial^{#2}}{\partial {#1}^{#2}} #0\right)",
    "root": r"\left(\underset{#1 \in (#2, #3)}{\operatorname{root}}\, #0\right)",
    **{
        head: rf"\left(\underset{{#1 \in [#2, #3]}}{{\operatorname{{{shown}}}}}\, #0\right)"
        for head, shown in {
            "minimum": "inf",
            "maximum": "sup",
            "argmin": "argmin",
            "argmax": "argmax",
        }.items()
    },
}
_BY_NAME = FUNCTIONS.keys() - _TEMPLATES.keys() - _LAYOUTS.keys() - {"factorial"}
_OPERATORS = _LAYOUTS.keys() - {"divide", "sqrt", "binomial"}


def _word(word: str) -> str:
    if word in (*GREEK, *_CAPITALS, "pi"):
        return f"\\{word} "
    return word if len(word) == 1 or word.isdigit() else rf"\mathrm{{{word}}}"


def _name(name: str) -> str:
    if CONSTANTS.get(name) == "inf":
        return r"\infty "
    if name in SPECIAL and not SPECIAL[name].arguments:
        return SPECIAL[name].latex + " "
    stem, _, index = name.partition("_")
    if not index and stem[-1].isdigit() and not stem[-2].isdigit():
        stem, index = stem[:-1], stem[-1]
    if index in ("tilde", "hat", "bar", "star"):
        return f"{{{_word(stem)}}}^{{*}}" if index == "star" else rf"\{index}{{{_word(stem)}}}"
    return _word(stem) + (f"_{{{_word(index.replace('_', ','))}}}" if index else "")


def _ungrouped(node: Node) -> str:
    return to_latex(children(node)[0] if has_head(node, "group") else node)


def _bracketed(node: Node, *heads: str) -> str:
    return rf"\left({to_latex(node)}\right)" if has_head(node, *heads) else to_latex(node)


def _filled(template: str, args: list[str]) -> str:
    first, *rest = template.split("#")
    return first + "".join(args[int(part[0])] + part[1:] for part in rest)


def _arguments(node: Node) -> str:
    return rf"\left({to_latex(children(node)[-1])}\right)"


def is_row(node: Node) -> bool:
    """Whether a node was typed in square brackets, as a row of a matrix is."""
    is_group = isinstance(node, Call) and node.head == "group"
    return has_head(node, "list") or (is_group and source(node)[0] == "[")


def to_latex(node: Node) -> str:
    """A tree from the reader as LaTeX. Its names come from the grammar, so they hold no markup."""
    match node:
        case Number(value, span):
            mantissa, _, exponent = str(span).lower().replace("−", "-").partition("e")
            if not mantissa.isascii():
                top, bottom = value.as_integer_ratio()
                return rf"\frac{{{top}}}{{{bottom}}}" if bottom > 1 else str(top)
            return rf"{mantissa} \cdot 10^{{{exponent}}}" if exponent else mantissa
        case Name(name):
            return _name(name)
        case Call("add", terms):
            return _joined(terms, lambda term: _bracketed(term, "negate"))
        case Call("power_of_function", (Call(head) as plain, exponent)) if head in _BY_NAME:
            name, bracket, rest = to_latex(plain).partition(r"\left(")
            return f"{name}^{{{to_latex(exponent)}}}{bracket}{rest}"
        case Call("power" | "power_of_function", (base, exponent)):
            below = _bracketed(base, "factorial", "fac2", "integral", "at", "power", "transpose")
            if isinstance(base, Number) and "e" in str(base.span).lower():
                below = rf"\left({below}\right)"
            is_bare = has_head(base, "group") or not ({*below} & {*"^{"})
            return f"{below if is_bare else f'{{{below}}}'}^{{{_ungrouped(exponent)}}}"
        case Call("factorial" | "fac2" as head, (inner,)):
            is_bare = (
                isinstance(inner, Name) or has_head(inner, "group") or to_latex(inner).isdecimal()
            )
            below = to_latex(inner) if is_bare else rf"\left({to_latex(inner)}\right)"
            return below + ("!" if head == "factorial" else "!!")
        case Call("multiply" | "adjoin" as head, (left, right)):
            return _filled(_TEMPLATES[head], [to_latex(left), _bracketed(right, "negate")])
        case Call(Defined(name), args):
            return rf"{_name(name)}\left({', '.join(map(to_latex, args))}\right)"
        case Call("prime", (plain, Number(count))):
            name, bracket, rest = to_latex(plain).rpartition(_arguments(plain))
            primes = "'" * int(count)
            return (
                f"{{{name}}}{primes}{bracket}"
                if name and not rest
                else rf"\left({to_latex(plain)}\right){primes}"
            )
        case Call("relations"):
            return chain_to_latex(Chain.of(node))
        case Call("P", events):
            return rf"\mathbb{{P}}\left({', '.join(map(to_latex, events))}\right)"
        case Call("cases", parts):
            conditions = [*map(to_latex, parts[1::2]), r"\text{otherwise}"]
            pairs = zip(parts[::2], conditions, strict=False)
            lines = r" \\ ".join(f"{to_latex(value)} & {condition}" for value, condition in pairs)
            return rf"\begin{{cases}} {lines} \end{{cases}}"
        case Call("list", items):
            rows = map(children, items) if all(map(is_row, items)) else [items]
            lines = r" \\ ".join("{}" + " & ".join(map(to_latex, row)) for row in rows)
            return rf"\begin{{pmatrix}} {lines} \end{{pmatrix}}"
        case Call(str(head), args) if head in _LAYOUTS:
            shown = [_ungrouped(arg) for arg in args] + [""]
            if head in _OPERATORS:
                shown[0] = _bracketed(args[0], "add")
            return _filled(_LAYOUTS[head], shown).replace("^{}", "")
        case Call(str(head), args) if head in _TEMPLATES:
            return _filled(_TEMPLATES[head], list(map(to_latex, args)))
    assert isinstance(node, Call)
    name = str(node.head).replace("_", r"\_")
    name = f"\\{name}" if name in _TEX_OPERATORS else rf"\operatorname{{{name}}}"
    return rf"{name}\left({', '.join(map(to_latex, node.args))}\right)"


def _within_a_mixture(law: Node) -> str:
    written = law_to_latex(law)
    is_named = written.startswith(r"\text") and not has_head(
        children(law)[0] if children(law) else law, "mixture"
    )
    return written if is_named else rf"\left({written}\right)"


def law_to_latex(node: Node) -> str:
    """A law from the reader as LaTeX. A density is shown up to a constant factor."""
    assert isinstance(node, Call)
    if node.head != "law":
        return rf"\text{{{str(node.head).replace('_', '-')}}}"
    body, *ends = node.args
    if not isinstance(body, Call) or body.head in (
        *FUNCTIONS,
        *_LEVELS,
        *_TEMPLATES,
        "power_of_function",
    ):
        support = rf"\text{{ on }} [{', '.join(map(to_latex, ends))}]" if ends else ""
        return rf"\propto {_bracketed(body, 'add') if not ends else to_latex(body)}{support}"
    if body.head == "mixture":
        terms = (
            rf"{_bracketed(weight, 'add')}\,{_within_a_mixture(law)}"
            for weight, law in map(children, body.args)
        )
        return " + ".join(terms)
    if body.head == "atoms":
        pairs = ((at, children(weight)[0]) for at, weight in map(children, body.args))
        return " + ".join(
            rf"{_bracketed(weight, 'add')}\,\delta_{{{to_latex(at)}}}" for at, weight in pairs
        )
    return rf"{law_to_latex(Call(body.head))}\left({', '.join(map(to_latex, body.args))}\right)"


def chain_to_latex(chain: Chain) -> str:
    pairs = zip(chain.signs, chain.sides[1:], strict=True)
    later = (f"{SIGNS.get(sign, sign)} {to_latex(side)}" for sign, side in pairs)
    text = " ".join([to_latex(chain.sides[0]), *later])
    if approach := chain.approach:
        point = to_latex(approach.point)
        point = f"{{{point}}}^{{{'+-'[approach.side < 0]}}}" if approach.side else point
        text += rf" \quad \text{{as }} {to_latex(approach.variable)} \to {point}"
    return text
