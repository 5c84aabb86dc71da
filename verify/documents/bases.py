"""The base that a text gives to its logarithms."""

import re

_LOG = r"(?:\blog(?:arithm|arithms|s)\b|\\log\b)"
_BASE = re.compile(
    rf"{_LOG}(?:,? \w+){{0,4}} base[ -]+(\w+)|base[ -]+(\w+) {_LOG}|(binary|common|decimal) {_LOG}"
    r"|log\W*(?:=|for|means|denotes)\W*log_\W*(\d+)",
    re.IGNORECASE,
)
_ASIDE = re.compile(
    r"rather than|instead of|\bnot\b|convert|\blg\b|\\log_\W*\d+\W* (is|for|denotes)"
)
"""Words from which on a sentence speaks of another base than its own."""
_NATURAL = re.compile(r"(?<![\\\w])(natural log|log\w*( \w+){0,3} natural\b)", re.IGNORECASE)
_BASE_NAMES = {"e": "e", "two": "2", "binary": "2", "ten": "10", "common": "10", "decimal": "10"}
_UNIT = re.compile(r"(?:\bin|\{)[\s\\,~]+(bits|nats)\b|\{(bits|nats)\}")


def stated_base(sentence: str) -> str:
    """The base that it gives to logarithms, or "". To call ln natural says nothing of log."""
    said = _ASIDE.split(sentence)[0]
    found = _BASE.search(said)
    word = found[found.lastindex or 1].lower() if found else "e" * bool(_NATURAL.search(said))
    base = word if word.isdecimal() and int(word) > 1 else _BASE_NAMES.get(word, "")
    is_of_ln = base == "e" and "\\ln" in said and "\\log" not in said
    return "" if is_of_ln else base


def base_of_unit(text: str) -> str:
    found = _UNIT.search(text)
    return "" if not found else "2" if "bits" in found[0] else "e"
