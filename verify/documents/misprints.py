"""A derivative whose two orders disagree, as in d²f/dx. It is mended in the text, since it has no tree."""

import re
from collections.abc import Iterator

_D = r"(?:\\partial|\\(?:mathrm|operatorname|text)\s*\{d\}|d)"
_ORDER = r"(?:\s*\^\s*(?:\d|\{\d\}))?"
_DERIVATIVE = re.compile(
    rf"\\[dt]?frac\s*\{{\s*{_D}(?P<above>{_ORDER})(?:[^{{}}]|\{{[^{{}}]*\}})*\}}"
    rf"\s*\{{\s*{_D}\s*(?!\\sigma)\\?[A-Za-z]+(?P<below>{_ORDER})\s*\}}"
)
"""∂/∂σ² is left out, since that differentiates by the variance."""


def with_orders_agreed(text: str) -> Iterator[str]:
    """The text with one of a derivative's orders changed to the other."""
    for found in _DERIVATIVE.finditer(text):
        if re.findall(r"\d", found["above"]) != re.findall(r"\d", found["below"]):
            for changed, kept in (("above", "below"), ("below", "above")):
                yield text[: found.start(changed)] + found[kept] + text[found.end(changed) :]
