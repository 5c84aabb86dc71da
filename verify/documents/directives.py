"""What an author tells a review in comments, such as `% spinverify: assume 0 < p < 1`."""

import re
from dataclasses import dataclass, replace

from verify.claims.claimfile import as_claim
from verify.claims.models import model_named, statement_of
from verify.documents.source import DIRECTIVE, Token
from verify.documents.terms import Definition, normalised, parsed
from verify.errors import InputError, check_choice
from verify.judge.definitions import read_definitions
from verify.judge.model import Model
from verify.judge.resolution import reader
from verify.syntax.latex.heads import Symbol
from verify.syntax.latex.vocabulary import is_latex
from verify.syntax.reader import identifier
from verify.syntax.tree import Call, Defined, Name, Node, has_head, rewritten

_KINDS = ("assume", "integer", "let", "field", "noise", "skip")


@dataclass(frozen=True)
class Directives:
    assumptions: tuple[Node, ...] = ()
    integers: tuple[str, ...] = ()
    definitions: tuple[Definition, ...] = ()
    """The latest first."""
    random: tuple[str, ...] = ()
    """Definitions of random variables, as a claim takes them."""
    field: str | None = None
    noise: str | None = None
    skips: bool = False

    @property
    def model(self) -> Model | None:
        return model_named("field" if self.field else "noise") if self.field or self.noise else None

    def with_one(self, directive: Token) -> "Directives":
        """These directives, updated by one more."""
        kind, _, text = " ".join(directive.text.removeprefix(DIRECTIVE).split()).partition(" ")
        try:
            check_choice("a directive", kind, _KINDS)
            if kind != "skip" and not text:
                raise InputError(f"{kind} needs something after it")
            return self._with(kind, text, directive)
        except InputError as error:
            raise InputError(f"{directive.place}: {error}") from None

    def _with(self, kind: str, text: str, directive: Token) -> "Directives":
        if kind == "skip":
            return replace(self, skips=True)
        if kind in ("field", "noise"):
            statement_of(as_claim({"statement": "0 = 0", kind: text}, "")).whole()
            return replace(
                self,
                field=text if kind == "field" else None,
                noise=text if kind == "noise" else None,
            )
        if kind == "integer":
            names = [identifier(name.strip()) for name in text.split(",")]
            if not all(names):
                raise InputError("integer takes names, with commas between")
            return replace(self, integers=(*self.integers, *names))
        if kind == "assume":
            if not has_head(relations := self._read(text, is_relation=True), "relations"):
                raise InputError("an assumption is a relation, as in 0 < p < 1")
            return replace(self, assumptions=(*self.assumptions, relations))
        if re.match(r"[^=]*(~|\\sim\b)", text):
            names = [*read_definitions([text], {})]
            statement_of(as_claim({"statement": f"E[{names[0]}] = 0", "let": text}, "")).whole()
            kept = [
                old for old in self.random if read_definitions([old], {}).keys().isdisjoint(names)
            ]
            return replace(self, random=(*kept, text))
        term, equals, formula = _halves(text)
        if not (equals and term.strip() and formula.strip()):
            raise InputError("write let s = …, let f(x) = … or let z ~ normal(0, 1)")
        is_word = re.fullmatch(r"[A-Za-z]{2,}\w*", term.strip())
        left = Name(term.strip()) if is_word else parsed(term)
        definition = Definition(
            left, self._read(formula), directive.file, directive.line, is_stated=True
        )
        return replace(self, definitions=(definition, *self.definitions))

    def _read(self, text: str, *, is_relation: bool = False) -> Node:
        if is_latex(text) or "^{" in text:
            return parsed(text)
        heads = (each.term.head for each in self.definitions if isinstance(each.term, Call))
        counts = (len(each.term.args) for each in self.definitions if isinstance(each.term, Call))
        own = {
            h.stem: n
            for h, n in zip(heads, counts, strict=True)
            if isinstance(h, Symbol) and h.is_applied and not h.indices
        }
        words = re.findall(r"[A-Za-z]{2,}\w*", text)
        named = [word for word in words if any(word == each.name for each in self.definitions)]
        read = reader(text, self.model, named, own)
        if not is_relation:
            return normalised(rewritten(read.formula(), _as_symbol))
        chain = read.chain()
        pairs = zip(chain.signs, chain.sides[1:], strict=True)
        parts = [chain.sides[0], *(part for sign, side in pairs for part in (Call(sign), side))]
        return normalised(rewritten(Call("relations", tuple(parts)), _as_symbol))


def _halves(text: str) -> tuple[str, str, str]:
    """Like `text.partition("=")`, at the first = or := outside brackets."""
    depth = 0
    for index, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character == "=" and not depth:
            return text[:index].rstrip(":"), "=", text[index + 1 :]
    return text, "", ""


def _as_symbol(node: Call) -> Node:
    is_own = isinstance(node.head, Defined)
    return replace(node, head=Symbol(node.head.name, is_applied=True)) if is_own else node  # type: ignore[attr-defined]
