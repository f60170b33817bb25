"""The labelled key terms of five sets of contracts, in one shape, and how a value is compared with them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.split import set_aside
from clausebook.documents.document import Document
from clausebook.facts import Json
from clausebook.text.dates import dates
from clausebook.text.durations import durations, months_and_hours

OWN = Path(__file__).with_name("key_terms_data")
_LENGTHS = ("term", "renewal_term", "notice_period", "termination_notice")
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
    spans: dict[str, list[list[int]]] = field(default_factory=dict)
    """For CUAD, where its labelled clauses are."""
    answers: dict[str, str] = field(default_factory=dict)
    """For CUAD, the answers as they were typed."""


def comparable(name: str, value: Json) -> str:
    """Names lose case, spaces and punctuation, with & read as and; P12M equals P1Y; a sum goes by its amount."""
    if isinstance(value, dict):
        value = next(iter(value.values()))
    if not isinstance(value, str):
        return str(float(value))
    if name in _LENGTHS:
        return str(months_and_hours(value) or value)
    return re.sub(r"[\W_]", "", value.lower().replace("&", "and"))


def ndas(data: Path, aside: bool) -> Iterator[Labelled]:
    from clausebook.documents.formats import read

    for row in _rows(data / "kleister-nda/labels.jsonl", aside):
        yield Labelled(row["file"], read(data / "kleister-nda" / row["file"]), row["expected"])


def cuad(data: Path, aside: bool) -> Iterator[Labelled]:
    for row in _rows(data / "cuad/labels.jsonl", aside):
        text = (data / "cuad" / row["file"]).read_bytes().decode()
        yield Labelled(row["file"], Document(text), _cuad_terms(row["answers"]), row["spans"], row["answers"])


def edgar(data: Path, aside: bool) -> Iterator[Labelled]:
    """Construction contracts, software licences and credit agreements. The labels are a model's."""
    return _labelled(OWN / "edgar.jsonl", data / "edgar", aside)


def chinese(data: Path, aside: bool) -> Iterator[Labelled]:
    """Fictional contracts, which a model wrote and labelled without sight of the engine."""
    return _labelled(OWN / "chinese.jsonl", OWN, aside)


def english(data: Path, aside: bool) -> Iterator[Labelled]:
    """Short fictional contracts of 24 kinds, which a model wrote and labelled without sight of the engine."""
    return _labelled(OWN / "english.jsonl", OWN, aside)


def english_training() -> Iterator[Labelled]:
    """Those that are not set aside, and more of their like."""
    yield from _labelled(OWN / "english.jsonl", OWN, aside=False)
    for row in map(json.loads, (OWN / "english-training.jsonl").read_text("utf-8").splitlines()):
        yield Labelled(row["file"], Document(row["text"]), row["expected"])


def _labelled(labels: Path, folder: Path, aside: bool) -> Iterator[Labelled]:
    from clausebook.documents.formats import read

    for row in _rows(labels, aside):
        yield Labelled(row["file"], read(folder / row["file"]), row["expected"])


def _rows(labels: Path, aside: bool) -> list[dict]:
    rows = map(json.loads, labels.read_text(encoding="utf-8").splitlines())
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
