"""Arb's precision is process-wide. This scopes it, and keeps threads from changing each other's."""

from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

from verify.exclusion import LOCK


@contextmanager
def working_precision(bits: int, *, terms: int | None = None) -> Iterator[None]:
    """Compute with this many bits, and with power series of this many terms."""
    with LOCK:
        saved = ctx.prec, ctx.cap
        ctx.prec, ctx.cap = bits, terms or ctx.cap
        try:
            yield
        finally:
            ctx.prec, ctx.cap = saved
