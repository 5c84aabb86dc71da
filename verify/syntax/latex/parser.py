"""From a layout to a tree: sums, products, brackets and scripts."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from verify.errors import pointing_at
from verify.syntax.latex import applications, brackets, integrals, operators
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Cursor, Row
from verify.syntax.latex.context import Context, letters_in
from verify.syntax.latex.heads import PLUS_OR_MINUS, Unread
from verify.syntax.tokens import MAX_NESTING
from verify.syntax.tree import Call, Name, Node, Number, Span, children, has_head, walk

_SIGNS = ("+", "-", "±", "∓")
_TRANSPOSES = ("\\top", "\\intercal", "\\dagger")
_PROBLEMS = {
    "": "the text ends too early",
    "…": "dots leave terms to be guessed; write a sum or a product",
    **dict.fromkeys((*tex.OPENING, *tex.BARS), "this bracket is never closed"),
}


def whole(value: int) -> Number:
    """An integer that the notation implies but the text does not show, such as the 100 of %."""
    return Number(Fraction(value), Span(str(value), 0, len(str(value))))


@dataclass
class Parser:
    context: Context
    _depth: int = field(default=0, init=False)

    zero = whole(0)
    one = whole(1)

    def call(self, head: Hashable, span: Span, *args: Node | int) -> Call:
        return Call(head, tuple(whole(a) if isinstance(a, int) else a for a in args), span)

    def span(self, first: Atom, cursor: Cursor) -> Span:
        return self.context.span(first, cursor.stop)

    def unread(self, row: Row, reason: str) -> Call:
        """An opaque node for notation that has no meaning here."""
        text = "".join(self.context.source(row).split())
        return Call(Unread(text, reason), letters_in(row), self.context.span(row[0], row[-1].stop))

    def formula(self, row: Row, around: Atom | None = None) -> Node:
        cursor = Cursor(row, around.stop - 1 if around else len(self.context.text))
        node = self.sum(cursor)
        if cursor:
            raise self._unexpected(cursor.next)
        return node

    def relations(self, row: Row, around: Atom | None = None) -> Node:
        """A formula, or several with signs between them."""
        cursor = Cursor(row, around.stop - 1 if around else len(self.context.text))
        first, parts = cursor.next, [self.sum(cursor)]
        while cursor.next.is_sign(*tex.RELATIONS, ":="):
            sign = cursor.take()
            parts += [Call(sign.text[-1], (), self.context.span(sign)), self.sum(cursor)]
        if cursor:
            raise self._unexpected(cursor.next)
        return Call("relations", tuple(parts), self.span(first, cursor)) if parts[1:] else parts[0]

    def _unexpected(self, atom: Atom) -> Exception:
        shown = self.context.source([atom])
        problem = f"{shown} is not known" if atom.text[:1] == "\\" else f"unexpected {shown!r}"
        known = _PROBLEMS.get(atom.text) if atom.kind == "sign" else None
        return self.context.unreadable(atom, known or problem)

    def sum(self, cursor: Cursor) -> Node:
        first, terms = cursor.next, [self.signed(cursor, self.product)]
        while cursor.next.is_sign(*_SIGNS):
            before = cursor.rest
            terms.append(self.signed(cursor, self.product))
            bar = before[-len(cursor.rest) - 1]
            if (
                bar.is_sign("|")
                and not any(atom.is_sign(".") for atom in before)
                and self._bar_covers_sum(terms, bar)
            ):
                last = self.formula(before[: -len(cursor.rest) - 1], bar)
                body = Call("add", (*terms[:-1], last), self.span(first, cursor))
                terms = [operators.evaluated(self, body, bar, self.span(first, cursor))]
        return Call("add", tuple(terms), self.span(first, cursor)) if terms[1:] else terms[0]

    def _bar_covers_sum(self, terms: list[Node], bar: Atom) -> bool:
        """Whether the bar in f + g|_a applies to the whole sum: only if f has its variable."""
        inner = next(part for part in walk(terms[-1]) if has_head(part, "at", "limit"))
        is_shared = any(
            children(inner)[1] in walk(term) and not operators.binds(term) for term in terms[:-1]
        )
        readings = "the bar is for the whole sum", "for its last term"
        return is_shared and not self.context.picks_second("bar", bar, *readings)

    def signed(self, cursor: Cursor, read: Callable[[Cursor], Node]) -> Node:
        signs: list[Atom] = []
        while cursor.next.is_sign(*_SIGNS) and len(signs) < MAX_NESTING:
            signs.append(cursor.take())
        node = read(cursor)
        for sign in reversed(signs):
            span = self.span(sign, cursor)
            if sign.text in "±∓":
                node = self.call("multiply", span, self.call(PLUS_OR_MINUS, span), node)
            node = self.call("negate", span, node) if sign.text in "-∓" else node
        return node

    def starts_factor(self, atom: Atom) -> bool:
        if atom.kind == "sign":
            return atom.text in operators.SIGNS or (atom.text, atom.side) == (".", "left")
        return atom.kind != "text"

    def product(
        self,
        cursor: Cursor,
        ends: Callable[[Cursor], bool] = lambda _: False,
    ) -> Node:
        first = cursor.next
        node = operators.coefficient(self, cursor) or self.factor(cursor)
        for _ in range(len(cursor.rest)):
            if ends(cursor):
                break
            if cursor.next.is_sign("*"):
                cursor.take()
                head, last = "multiply", self.signed(cursor, self.factor)
            elif cursor.next.is_sign("/"):
                cursor.take()
                head, last = "divide", self._denominator(cursor)
            elif cursor.next.is_sign("|") and cursor.next.below:
                bar = cursor.take()
                node = operators.evaluated(self, node, bar, self.span(first, cursor))
                continue
            elif self.starts_factor(cursor.next):
                head, last = self._adjoined(cursor, node)
            else:
                break
            node = self.call(head, self.span(first, cursor), node, last)
        return node

    def _adjoined(self, cursor: Cursor, before: Node) -> tuple[str, Node]:
        """The next factor when no sign precedes it, and the head that joins it to `before`."""
        atom, text = cursor.next, self.context.text
        last = text[cursor.stop - 1]
        if atom.kind == "number" and atom.space < tex.THIN:
            is_touching = atom.space == tex.TOUCHING and last.isalnum()
            is_index = is_touching and (
                last.isdigit() or self.context.picks_second("digit", atom, "a factor", "an index")
            )
            if is_index or isinstance(before, Number):
                raise self.context.unreadable(atom, "a sign is missing before this number")
        is_mixed = (
            isinstance(before, Number)
            and atom.text == "\\frac"
            and atom.space < tex.THIN
            and all([inner.kind for inner in part] == ["number"] for part in atom.parts)
            and self.context.picks_second("mixed", atom, "a product", "a mixed number")
        )
        return "add" if is_mixed else "adjoin", self.factor(cursor)

    def _denominator(self, cursor: Cursor) -> Node:
        """Read what follows a slash. In a/b c, the likelier reading depends on the spacing."""
        first, node = cursor.next, self.signed(cursor, self.factor)

        def goes_on() -> bool:
            return self.starts_factor(cursor.next) and not cursor.next.is_sign(*operators.SIGNS)

        is_apart = cursor.next.space >= tex.THIN or cursor.next.kind == "word"
        readings = ("(a/b) c", "a/(b c)")[:: 1 if is_apart else -1]
        if goes_on() and self.context.picks_second("slash", first, *readings) == is_apart:
            while goes_on():
                last = self.factor(cursor)
                node = self.call("adjoin", self.span(first, cursor), node, last)
            return self.call("group", self.span(first, cursor), node)
        return node

    def factor(self, cursor: Cursor) -> Node:
        first = cursor.next
        self._depth += 1
        if self._depth > MAX_NESTING:
            message = f"nesting is beyond the limit of {MAX_NESTING}"
            raise pointing_at(self.context.text, first.start, message)
        try:
            node = self._primary(cursor)
        finally:
            self._depth -= 1
        while cursor.next.is_sign("!", "%"):
            sign = cursor.take()
            readings = "a hundredth", "a label"
            if sign.text == "%" and self.context.picks_second(
                "percent", sign, *readings, is_settled=True
            ):
                continue
            if sign.text == "%":
                node = self.call("divide", self.span(first, cursor), node, 100)
            else:
                is_double = cursor.next.is_sign("!") and not sign.has_scripts
                sign = cursor.take() if is_double else sign
                if has_head(node, "factorial", "fac2"):
                    raise self.context.unreadable(sign, "write brackets around the inner factorial")
                node = self.call(
                    "fac2" if is_double else "factorial", self.span(first, cursor), node
                )
            node = self.scripted(node, sign, first)
        return node

    def _primary(self, cursor: Cursor) -> Node:
        if cursor.next.is_sign(*operators.INTEGRALS):
            return integrals.read(self, cursor.take(), cursor)
        if found := operators.read(self, cursor):
            return found
        atom = cursor.take()
        span = self.context.span(atom, atom.end)
        match atom.kind:
            case "letter" | "word" | "empty":
                return applications.read(self, atom, cursor)
            case "number" if found := applications.indicator(self, atom, cursor):
                return found
            case "number":
                is_plain = str(span) == atom.text
                span = span if is_plain else Span(atom.text, 0, len(atom.text))
                node: Node = Number(Fraction(atom.text), span)
            case "fraction":
                head = "divide" if atom.text == "\\frac" else "binomial"
                node = self.call(head, span, *(self.formula(part, atom) for part in atom.parts))
            case "root":
                inner, *degree = (self.formula(part, atom) for part in atom.parts)
                exponent = (self.call("divide", span, 1, each) for each in degree)
                base = self.call("group", span, inner) if degree else inner
                node = self.call("power" if degree else "sqrt", span, base, *exponent)
            case "group" if self._is_shown_otherwise(atom):
                *most, last = atom.parts[0]
                cursor.rest[:0] = [*most, replace(last, above=atom.above, stop=atom.stop)]
                return self.factor(cursor)
            case "group":
                node = self.call("group", span, self.formula(atom.parts[0], atom))
            case "fence" | "environment":
                return brackets.read(self, atom)
            case "accent":
                return self.unread([atom], "an accent over a formula has no meaning here")
            case _:
                raise self._unexpected(atom)
        return self.scripted(node, atom)

    def _is_shown_otherwise(self, group: Atom) -> bool:
        """Whether to ignore braces as TeX does: it shows {2x}^2 as 2x², whatever was meant."""
        (content,) = group.parts
        is_one = len(content) == 1 or (
            len(content) == 2
            and content[0].kind in ("word", "letter")
            and content[1].kind == "fence"
        )
        readings = "the braces as brackets", "no brackets, as it is shown"
        return (
            not is_one
            and content[-1].above is None
            and not content[0].is_sign(*_SIGNS)
            and self.context.picks_second("braces", group, *readings)
        )

    def scripted(self, node: Node, atom: Atom, first: Atom | None = None) -> Node:
        """Apply the atom's primes and superscript to the node. A subscript makes it `Unread`."""
        span = self.context.span(first or atom, atom.stop)
        if atom.below is not None:
            whole_atom = replace(atom, start=span.start)
            unread = self.unread([whole_atom], "a subscript has no meaning here")
            return replace(unread, args=(*unread.args, node))
        if atom.primes:
            variable = operators.variable_of(self, node, atom, ())
            node = self.call("diff", span, node, variable, atom.primes)
        return self.raised(node, atom.above, span, atom)

    def in_radians(self, degrees: Node, span: Span) -> Node:
        turned = self.call("multiply", span, degrees, Name("pi", span=span))
        return self.call("group", span, self.call("divide", span, turned, 180))

    def _is_transpose(self, base: Node, mark: Atom) -> bool:
        """Whether a superscript T transposes. In italics it may be a variable, so an exponent."""
        is_variable = re.search(
            r"(?<![\^A-Za-z])(?<!\^\{)T(?![A-Za-z])|\\(sum|prod|int)", self.context.text
        )
        if mark.font or is_variable or isinstance(base, Number) or base == Name("e"):
            return bool(mark.font)
        self.context.picks_second("transpose", mark, "a transpose", "a power")
        return True

    def raised(self, base: Node, above: Row | None, span: Span, atom: Atom) -> Node:
        """Apply a superscript: degrees, a transpose, a rising or falling factorial, or a power."""
        if not above:
            return base
        mark = above[0] if len(above) == 1 else Atom("empty", "")
        if mark.is_sign("\\circ"):
            return self.in_radians(base, span)
        if mark.is_sign(*_TRANSPOSES) or (mark.text == "T" and self._is_transpose(base, mark)):
            return self.call("transpose", span, base)
        if mark.kind == "accent" or mark.accents in (("bar",), ("underline",)):
            is_rising = "bar" in (mark.text, *mark.accents)
            count = mark.parts[0] if mark.parts else [replace(mark, accents=())]
            if has_head(base, "group") and atom.is_fence("()"):
                return self.call("rf" if is_rising else "ff", span, base, self.formula(count, mark))
        return self.call("power", span, base, self.formula(above, atom))


def lenient_parser(text: str) -> Parser:
    """A parser that takes the likeliest reading at every doubt."""
    return Parser(Context(text, lambda _: 0))
