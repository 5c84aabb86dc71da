"""Claims as TOML: the papers' ledgers and users' own files have the same form."""

import dataclasses
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from verify.claims.models import statement_of
from verify.errors import InputError, check_choice
from verify.judge.claim import Claim, Impact, Source
from verify.judge.definitions import read_definitions

_KEYS = [entry.name for entry in dataclasses.fields(Claim) if entry.name != "shared"]


@dataclass(frozen=True)
class Ledger:
    claims: tuple[Claim, ...]
    title: str
    version: str
    skipped: Mapping[str, str]
    """The numbered items that have no claim, with the reasons."""
    standing: str = ""
    """Which of the paper's theorems stand."""


def _text(key: str, value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise InputError(f"{key} must be text or a number")
    return str(value)


def _texts(key: str, value: object) -> tuple[str, ...]:
    return tuple(
        _text(key, item) for item in (value if isinstance(value, list | tuple) else [value])
    )


def _table(key: str, value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise InputError(f"{key} must be a table, as in {{ name = value }}")
    return {name: _text(key, item) for name, item in value.items()}


def as_claim(entry: Mapping[str, object], default_id: str) -> Claim:
    fields: dict[str, object] = {"id": default_id}
    for key, value in entry.items():
        check_choice("a key", key, _KEYS)
        if key in ("assume", "integers", "correction_assume", "let"):
            fields[key] = _texts(key, value)
        elif key in ("when", "set"):
            fields[key] = _table(key, value)
        elif key == "at":
            fields[key] = tuple(
                _table(key, point) for point in (value if isinstance(value, list) else [value])
            )
        else:
            fields[key] = (
                _texts(key, value)
                if key in ("field", "noise", "diagonal") and isinstance(value, list)
                else _text(key, value)
            )
    if "statement" not in fields:
        raise InputError("a claim needs a statement")
    claim = Claim(**fields)  # type: ignore[arg-type]
    if {claim.field, claim.noise, claim.diagonal} & {"", ()}:
        raise InputError("a field or a noise that is given needs a law")
    if claim.field is not None and claim.noise is not None:
        raise InputError("a claim is about a field or a noise, not both")
    if claim.diagonal and not claim.noise:
        raise InputError("a diagonal law goes with a noise")
    check_choice("impact", claim.impact or "slip", get_args(Impact))
    check_choice("source", claim.source or "printed", get_args(Source))
    states = model.states if (model := statement_of(claim).model) else {}
    for key, wanted in claim.when.items():
        check_choice("a key of when", key, dict(states.keys()))
        check_choice(key, wanted, [value for name, value in states if name == key])
    return claim


def parse_ledger(text: str) -> Ledger:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"this is not valid TOML: {error}") from None
    for key in document:
        check_choice(
            "a top-level key", key, ("claim", "title", "version", "let", "skipped", "standing")
        )
    entries = document.get("claim")
    if not (
        isinstance(entries, list) and entries and all(isinstance(entry, dict) for entry in entries)
    ):
        raise InputError("start each claim with a line [[claim]]")
    shared = _texts("let", document.get("let", []))
    read_definitions(shared, {})
    claims: dict[str, Claim] = {}
    for number, entry in enumerate(entries, 1):
        try:
            claim = dataclasses.replace(as_claim(entry, f"claim-{number}"), shared=shared)
            if claims.setdefault(claim.id, claim) is not claim:
                raise InputError(f"the id {claim.id!r} is used twice")
        except InputError as error:
            raise InputError(f"claim {number}: {error}") from None
    for claim in claims.values():
        for other in {claim.cause, claim.second_route} - {None, *claims}:
            raise InputError(f"{claim.id} names the claim {other!r}, which is not in the file")
    title, version, standing = (
        _text(key, document.get(key, "")) for key in ("title", "version", "standing")
    )
    skipped = _table("skipped", document.get("skipped", {}))
    return Ledger(tuple(claims.values()), title, version, skipped, standing)


def read_ledger(path: Path) -> Ledger:
    try:
        return parse_ledger(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
