"""The labelled key terms of the NDAs and of CUAD, in one shape, and how a value is compared with them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.split import set_aside
from clausebook.documents.document import Document
from clausebook.text.dates import dates
from clausebook.text.durations import durations, months_and_hours

_ALIASED = re.compile(r"\([\"“](?!Part(?:y|ies)[\"”])")
_REMARK = re.compile(
    r"\([^()]*[\"“”][^()]*\)?|\((?:each|collectively|together|indiv|formerly|referred)[^()]*\)"
)


@dataclass(frozen=True)
class Labelled:
    file: str
    document: Document
    expected: dict[str, list[str]]
    """A field that is absent is not scored; an empty list means that the contract does not state it."""
    law_clauses: list[list[int]] = field(default_factory=list)


def comparable(name: str, value: str) -> str:
    """Names lose case, spaces and punctuation, with & read as and; P12M equals P1Y."""
    if name in ("term", "renewal_term", "notice_period"):
        return str(months_and_hours(value) or value)
    return re.sub(r"[\W_]", "", value.lower().replace("&", "and"))


def ndas(data: Path, aside: bool) -> Iterator[Labelled]:
    from clausebook.documents.formats import read

    for row in _rows(data / "kleister-nda", aside):
        yield Labelled(row["file"], read(data / "kleister-nda" / row["file"]), row["expected"])


def cuad(data: Path, aside: bool) -> Iterator[Labelled]:
    for row in _rows(data / "cuad", aside):
        text = (data / "cuad" / row["file"]).read_bytes().decode()
        yield Labelled(
            row["file"], Document(text), _cuad_terms(row["answers"]), row["spans"]["governing_law"]
        )


def _rows(folder: Path, aside: bool) -> list[dict]:
    rows = map(json.loads, (folder / "labels.jsonl").read_text(encoding="utf-8").splitlines())
    return [row for row in rows if set_aside(row["file"]) == aside]


def _cuad_terms(answers: dict[str, str]) -> dict[str, list[str]]:
    """CUAD's answers are free text. One that is redacted, partial or several values is left unscored."""
    terms = {"title": [answers["document_name"]], "parties": _party_names(answers["parties"])}
    typed_dates = {
        "effective_date": answers["effective_date"] or answers["agreement_date"],
        "expiry_date": answers["expiration_date"],
    }
    typed_lengths = {
        "renewal_term": answers["renewal_term"],
        "notice_period": answers["notice_period_to_terminate_renewal"],
    }
    for name, typed in (typed_dates | typed_lengths).items():
        values = dates(typed, "mdy") if name in typed_dates else durations(typed)
        if len(values) == 1 or typed.lower() in ("", "perpetual"):
            terms[name] = [value.value for value in values]
    if not answers["notice_period_to_terminate_renewal"]:
        # The field falls back on the notice to terminate without cause, for which CUAD types no answer.
        del terms["notice_period"]
    if ";" not in (law := answers["governing_law"]):
        plain = re.sub(r"^(?:Province|State|(?:Federal )?Republic) of ", "", law.partition(",")[0])
        terms["governing_law"] = [plain] if plain else []
    return terms


def _party_names(typed: str) -> list[str]:
    """The names in an answer, without its bracketed aliases and its remarks on who "the Parties" are."""
    entries = (
        entry
        for entry in typed.split(";")
        if not re.search(r"[\"“]Part(?:y|ies)\b", entry) or _ALIASED.search(entry)
    )
    names = (_REMARK.sub("", entry).strip() for entry in entries)
    return [name for name in names if re.search(r"[^\W_]{2}", name)]
