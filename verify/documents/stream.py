"""Tokens still to be read, and TeX's ways of taking an argument from them."""

from collections.abc import Iterable, Sequence

from verify.documents.source import Token

_END = Token("", "", 0)


def text_of(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


class Stream:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self._stack = list(reversed(tokens))

    def __bool__(self) -> bool:
        return bool(self._stack)

    @property
    def next(self) -> Token:
        return self._stack[-1] if self._stack else _END

    def take(self) -> Token:
        return self._stack.pop() if self._stack else _END

    def put_back(self, tokens: Sequence[Token]) -> None:
        self._stack += reversed(tokens)

    def skip_blanks(self) -> None:
        while self.next.text.isspace():
            self.take()

    def accepts(self, text: str) -> bool:
        """Take the token with this text if it is next, after any blanks, and say whether it was."""
        blanks = []
        while self.next.text.isspace():
            blanks.append(self.take())
        if self.next.text != text:
            self.put_back(blanks)
            return False
        self.take()
        return True

    def until(self, *ends: str) -> list[Token]:
        """Take the tokens before `ends` next occurs outside braces, and discard `ends`."""
        found: list[Token] = []
        depth, count = 0, len(ends)
        while self:
            found.append(token := self.take())
            if (
                not depth
                and token.text == ends[-1]
                and (*(t.text for t in found[-count:]),) == ends
            ):
                return found[:-count]
            depth = max(0, depth + (token.text == "{") - (token.text == "}"))
        return found

    def argument(self) -> list[Token]:
        self.skip_blanks()
        token = self.take()
        if token.text.isalpha() and token.text[1:]:
            self.put_back([token._replace(text=token.text[1:])])
            return [token._replace(text=token.text[0])]
        return self.until("}") if token.text == "{" else [token] * (token is not _END)

    def option(self) -> list[Token] | None:
        return self.until("]") if self.accepts("[") else None
