"""LaTeX as TeX sees it: a row of atoms, each with its scripts. Brackets and their content make one atom.

Braces, sizes and colours leave no trace, so what is read is what is shown on the page.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from verify.errors import pointing_at
from verify.syntax.latex import vocabulary as tex
from verify.syntax.latex.atoms import Atom, Kind, Row, fenced
from verify.syntax.names import spelled_out

_MOST_NESTING = 80
_INFIX = {"\\over": "\\frac", "\\choose": "\\binom"}
_NUMBER = re.compile(
    r"[0-9]*\.[0-9]+|[1-9][0-9]{0,2}(?:(?:\{,\}|\\,)[0-9]{3})+\.[0-9]+"
    r"|[1-9][0-9]{0,2}(?:(?:\{,\}|\\,|,)[0-9]{3})+(?![0-9])|[0-9]+"
)
"""A decimal or an integer, with or without separators between its thousands."""
_RECURRING = re.compile(r"([0-9]+)\.([0-9]*)\\(?:overline|bar)\s*(?:\{([0-9]+)\}|([0-9]))")
"""A recurring decimal: its whole part, the places before its period, and the period."""
_DEFINITION_MARK = re.compile(r"def|Delta|triangle|[?!]")
"""A note over = that makes it a definition, or a question, rather than an assertion."""
_LABEL = re.compile(r"(?<=_\{)\\mathrm\{[0-9]+[A-Za-z][A-Za-z0-9]*\}\}")
"""An upright subscript that starts with a digit, as in x_{\\mathrm{1k}}, is no product."""
_IN_LAW_MARK = re.compile(r"\W*(?:\\\w+\W+)?(?:[dDLpP]|law|a\.?s\.?|iid|i\.i\.d\.?|ind\.?)\W*")
"""A note over a relation that makes it probabilistic: in law, almost surely, and so on."""


def layout(text: str, start: int = 0, stop: int | None = None) -> Row:
    return _Typesetter(text, start, len(text) if stop is None else stop).row("", "", 0)


def _as_fraction(recurring: re.Match[str]) -> Atom:
    whole, places, period = recurring[1], recurring[2], recurring[3] or recurring[4]
    above = int(whole + places + period) - int(whole + places)
    terms = (str(above), "9" * len(period) + "0" * len(places))
    start = recurring.start()
    return Atom("fraction", "\\frac", parts=tuple([Atom("number", t, start, start)] for t in terms))


@dataclass
class _Typesetter:
    text: str
    position: int
    stop: int
    space: int = field(default=tex.TOUCHING, init=False)

    def _next(self) -> str:
        found = tex.TOKEN.match(self.text, self.position, self.stop)
        self.position = found.end() if found else self.position
        return found[0] if found else ""

    def _peek(self) -> str:
        """The next token that is not a blank."""
        start, token = self.position, self._next()
        token = self._next() if token.isspace() else token
        self.position = start
        return token

    def _skip_blank(self) -> None:
        while self.position < self.stop and self.text[self.position].isspace():
            self.position += 1

    def _raw(self, closing: str = "}") -> tuple[int, int]:
        """Skip an argument without laying it out, and return the start and stop of its text."""
        self._skip_blank()
        start, depth = self.position, 0
        if self._next() != ("{" if closing == "}" else "["):
            return start, self.position
        while token := self._next():
            if token == closing and not depth:
                return start + 1, self.position - 1
            depth += (token == "{") - (token == "}")
        raise pointing_at(self.text, start, "this bracket is never closed")

    def _raw_text(self) -> str:
        return self.text[slice(*self._raw())]

    def _argument(self, font: str, depth: int) -> Row:
        self._skip_blank()
        start, space, self.space = self.position, self.space, tex.TOUCHING
        token = self._next()
        if token in ("", "}", "^", "_", "&"):
            raise pointing_at(self.text, start, "an argument is missing here")
        found: Row = []
        if token == "{":
            found = self.row(font, "}", depth + 1)
        else:
            self._add(found, token, start, font, depth + 1, is_single=True)
        self.space = space
        return found

    def row(self, font: str, closing: str, depth: int) -> Row:
        start, atoms = self.position, Row()
        while (token := self._next()) != closing:
            place = self.position - len(token)
            if not token or token in ("}", "\\end"):
                problem = f"unexpected {token!r}" if token else "this bracket is never closed"
                raise pointing_at(self.text, place if token else max(start - 1, 0), problem)
            font = tex.FONT_SWITCHES.get(token, font)
            if token not in tex.FONT_SWITCHES:
                self._add(atoms, token, place, font, depth)
        for index, atom in enumerate(atoms):
            if atom.text in _INFIX:
                parts = fenced(atoms[:index]), fenced(atoms[index + 1 :])
                edges = start - (closing == "}"), self.position, self.position
                return [Atom("fraction", _INFIX[atom.text], *edges, parts=parts)]
        return fenced(atoms)

    def _put(self, atoms: Row, new: Sequence[Atom], start: int) -> None:
        """Append new atoms. A single one is given the span of the whole command that made it."""
        if len(new) == 1:
            new = [replace(new[0], start=start, stop=self.position)]
            new = new if new[0].has_scripts else [replace(new[0], end=self.position)]
        if new:
            atoms += [replace(new[0], space=max(self.space, new[0].space)), *new[1:]]
            self.space = tex.TOUCHING

    def _widened(self, row: Row, start: int) -> Row:
        """The row, with the spans of its first and last atoms extended over its braces."""
        if not row[1:]:
            return row
        return [replace(row[0], start=start), *row[1:-1], replace(row[-1], stop=self.position)]

    def _add(
        self, atoms: Row, token: str, start: int, font: str, depth: int, *, is_single: bool = False
    ) -> None:
        if depth > _MOST_NESTING:
            raise pointing_at(self.text, start, "the braces are nested too deeply")
        if token.isspace() or token in tex.SPACES:
            is_second = self.space == tex.THIN and token in ("\\;", "\\ ", "~")
            self.space = (
                tex.WIDE if is_second else max(self.space, tex.SPACES.get(token, tex.BLANK))
            )
        if token in tex.WITH_UNUSED_ARGUMENT or token == "\\resizebox":
            for _ in range(1 + (token == "\\resizebox")):
                self._raw()
        elif token in tex.WITH_UNUSED_OPTION:
            if self._peek() == "[":
                self._raw("]")
        elif token in ("^", "_") or tex.SIGNS.get(token, token) == "'":
            self._attach(atoms, token, start, depth)
        elif token == "{" or token in tex.TRANSPARENT:
            self.position = start if token == "{" else self.position
            self._put(atoms, self._widened(self._group(atoms, token, font, depth), start), start)
        elif not (token.isspace() or token in tex.SPACES or token in tex.INVISIBLE):
            number = not is_single and _NUMBER.match(self.text, start, self.stop)
            if number and (recurring := _RECURRING.match(self.text, start, self.stop)):
                self.position = recurring.end()
                self._put(atoms, [_as_fraction(recurring)], start)
            elif number or token in "0123456789":
                self.position = number.end() if number else self.position
                digits = re.sub(r"[^0-9.]", "", self.text[start : self.position])
                self._put(atoms, [Atom("number", digits, font=font)], start)
            else:
                self._put(atoms, self._command(token, font, depth, is_single), start)

    def _group(self, before: Row, token: str, font: str, depth: int) -> Row:
        """Braces stay only where the author may have taken them for brackets."""
        inner = self._argument(font, depth)
        if token.endswith("brace") and self._peek() in ("^", "_"):
            self._skip_blank()
            self._next()
            self._raw()
        is_raised = self._peek() == "^"
        is_argument = before and before[-1].kind == "word" and inner[1:]
        if not inner:
            return [Atom("empty", "")] if self._peek() in ("^", "_") else []
        if is_argument or (is_raised and (inner[1:] or inner[0].above is not None)):
            return [Atom("group", "", parts=(inner,))]
        return inner

    def _attach(self, atoms: Row, token: str, start: int, depth: int) -> None:
        """Attach a subscript, a superscript or a prime to the last atom."""
        if not atoms:
            atoms.append(Atom("empty", "", start, start))
        last = atoms[-1]
        script = self._argument("", depth) if token in "^_" else [Atom("sign", "\\prime")]
        if script and all(atom.text == "\\prime" for atom in script):
            last = replace(last, primes=last.primes + len(script))
        elif token == "_":
            end = self.position if last.above is None else last.end
            last = replace(last, below=[*(last.below or ()), *script], end=end)
        elif last.above is None:
            last = replace(last, above=script)
        else:
            raise pointing_at(self.text, start, "a double superscript needs brackets")
        atoms[-1], self.space = replace(last, stop=self.position), tex.TOUCHING

    def _command(self, token: str, font: str, depth: int, is_single: bool) -> Row:
        start, sign = self.position - len(token), tex.SIGNS.get(token, token)
        if token in tex.LETTERS:
            is_second = token in tex.VARIANTS and re.search(rf"\\{token[4:]}(?![a-z])", self.text)
            return [Atom("letter", tex.LETTERS[token] + "_var" * bool(is_second), font=font)]
        if token.isalpha() and spelled_out(token).isascii():
            if font in ("upright", "operator") and token.isascii() and not is_single:
                return [self._word(start, font)]
            return [Atom("letter", spelled_out(token), font=font)]
        if token == "\\abs":
            return [Atom("fence", "||", parts=(self._argument(font, depth),))]
        if token[1:] in (*tex.OPERATOR_WORDS, "Re", "Im"):
            return [Atom("word", token[1:], font="operator")]
        if token == "\\mathrm" and _LABEL.match(self.text, start):
            return [Atom("word", self._raw_text(), font="upright")]
        if token in tex.FONTS:
            return self._widened(self._argument(tex.FONTS[token], depth), start)
        if token.endswith("intertext"):
            line_end = Atom("sign", "\\\\", start, start)
            return [line_end, Atom("text", self._raw_text(), start, start), line_end]
        if token in tex.TEXT or token in tex.PROSE:
            return list(self._prose(*self._raw(), depth, may_be_name=token in tex.TEXT))
        if token in tex.ACCENTS:
            return [_accented(tex.ACCENTS[token], self._argument(font, depth))]
        if sign in ("\\frac", "\\binom"):
            parts = self._argument(font, depth), self._argument(font, depth)
            return [Atom("fraction", sign, parts=parts)]
        if token == "\\sqrt":
            degree = [layout(self.text, *self._raw("]"))] if self._peek() == "[" else []
            return [Atom("root", token, parts=(self._argument(font, depth), *degree))]
        if token in ("\\overset", "\\stackrel", "\\underset"):
            return self._stacked(token, font, depth)
        if token == "\\begin":
            return self._environment(font, depth)
        if size := tex.SIZE.fullmatch(token):
            self._skip_blank()
            side = "left" if size[1] or size[3] else "right" if size[2] or size[4] else ""
            bracket = self._next()
            unknown = token + bracket if bracket[1:] else bracket
            return [
                Atom("sign", {"<": "⟨", ">": "⟩", **tex.SIGNS}.get(bracket, unknown), side=side)
            ]
        return [self._sign(token, sign, start, is_single)]

    def _sign(self, token: str, sign: str, start: int, is_single: bool) -> Atom:
        compound = token + self.text[self.position : self.position + 1]
        is_unequal = compound == "!=" and self.text[start - 1].isspace()
        if not is_single and (compound in tex.COMPOUND_SIGNS or is_unequal):
            self.position += 1
            return Atom("sign", tex.COMPOUND_SIGNS.get(compound, "≠"))
        if sign == "\\\\" and (
            gap := re.match(r"\*?\[[-\d.\s]+\w\w\]|\*", self.text[self.position :])
        ):
            self.position += gap.end()
        side = {"\\lv": "left", "\\rv": "right"}.get(token[:3].lower(), "")
        return Atom("sign", sign, side=side)

    def _word(self, start: int, font: str) -> Atom:
        found = re.compile(r"[A-Za-z]+(?:(?:\\_|-(?=[a-z]))[A-Za-z]+|(?<=[a-z])[0-9][a-z0-9]*)*")
        word = found.match(self.text, start, self.stop)
        assert word is not None
        self.position = word.end()
        name = word[0].replace("\\", "").replace("-", "_")
        kind: Kind = "text" if name in tex.CONNECTIVES else "word" if name[1:] else "letter"
        return Atom(kind, name, font=font)

    def _prose(self, start: int, stop: int, depth: int, *, may_be_name: bool) -> Iterator[Atom]:
        r"""The atoms of text within a formula. A single word is a name, as in \text{Var}."""
        if may_be_name and re.fullmatch(r"[A-Za-z]+(-[a-z]+)*", self.text[start:stop]):
            yield from _Typesetter(self.text, start, stop).row("upright", "", depth + 1)
            return
        pieces = re.compile(r"\$([^$]*)\$|[^$]+").finditer(self.text, start, stop)
        for piece in pieces:
            if piece[1] is not None:
                yield from _Typesetter(self.text, *piece.span(1)).row("", "", depth + 1)
            elif piece[0].strip():
                yield Atom("text", piece[0].strip(), *piece.span())

    def _stacked(self, token: str, font: str, depth: int) -> Row:
        r"""Lay out \overset and the like. Only notes such as "def" or "a.s." change a relation."""
        place = self._raw()
        base, note = self._argument(font, depth), self.text[slice(*place)]
        if base and base[-1].kind != "sign":
            script = "below" if token == "\\underset" else "above"
            return [*base[:-1], replace(base[-1], **{script: layout(self.text, *place)})]  # type: ignore[arg-type]
        if _IN_LAW_MARK.fullmatch(note):
            return [Atom("sign", "\\overset")]
        is_defining = "ref" not in note and _DEFINITION_MARK.search(note)
        if is_defining and base and base[0].text == "=":
            return [Atom("sign", ":=")]
        return [replace(atom, accents=("noted",)) for atom in base]

    def _environment(self, font: str, depth: int) -> Row:
        start, name = self.position, self._raw_text().rstrip("*")
        if name in {*tex.WITH_COLUMNS, *tex.ALIGNMENTS} and re.match(
            r"\s*\[[tbc]\]", self.text[self.position :]
        ):
            self._raw("]")
        if name in tex.WITH_COLUMNS:
            self._raw()
        content = self.row(font, "\\end", depth + 1)
        self._raw()
        if name not in tex.ALIGNMENTS:
            return [Atom("environment", name, parts=(content,))]
        is_beside_another = f"\\end{{{name}}}" in self.text[:start]
        return [Atom("sign", "\\\\", start, start)] * is_beside_another + content


def _accented(accent: str, content: Row) -> Atom:
    if len(content) == 1 and content[0].kind in ("letter", "word") and content[0].above is None:
        return replace(content[0], accents=(*content[0].accents, accent))
    return Atom("accent", accent, parts=(content,))
