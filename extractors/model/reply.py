"""Reads a model's reply into answers, and says what is wrong with the rest."""

import json
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pydantic_core import from_json

from clausebook.extractors.engine import Field
from clausebook.extractors.grounding.claims import FieldAnswer
from clausebook.extractors.model.response_format import from_wire
from clausebook.extractors.parse_value import NotAValueError, typed_value
from clausebook.extractors.validation import problem_with
from clausebook.facts import Json
from clausebook.messages import Reply

_MISFIT = "The value does not fit the schema"
_SAYS_NOTHING = re.compile(r"'(?:n/?a|none|null|unknown|not \w+|无)'", re.IGNORECASE)
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class ParsedReply:
    answers: dict[str, FieldAnswer]
    problems: dict[str, str]
    """For each field without an answer, what was wrong."""
    cut_off: bool = False

    @property
    def misfits(self) -> dict[str, str]:
        """The problems of the fields for which the model gave a value that the schema forbids."""
        return {
            name: problem
            for name, problem in self.problems.items()
            if problem.startswith(_MISFIT) and not _SAYS_NOTHING.search(problem)
        }


def read_reply(reply: Reply, fields: Sequence[Field], lenient: bool = False) -> ParsedReply:
    """`lenient` is for the last repair: "90 days" is then taken for P90D. It must still be grounded."""
    text = reply.text.rpartition("</think>")[2].strip()
    if text.startswith("<think>"):  # JSON in a model's reasoning is a draft, not its answer.
        return ParsedReply(
            {}, {field.name: "The reply was cut off before it ended." for field in fields}, True
        )
    # A provider may close the JSON of a tool call that ran out of room. Its last field is still unfinished.
    text = text.removesuffix("}") if reply.cut_off and reply.text.endswith("}") else text
    whole, problem = _json_object(text)
    # Some servers report "stop" for a reply that ran out of room, so the text is checked too.
    cut_off = whole is None and (reply.cut_off or _finished_members(text) is not None)
    if cut_off:
        whole, problem = _finished_members(text), "The reply was cut off before it ended."
    elif whole is not None:
        problem = "The field was missing from the reply."
    answers, problems = {}, {}
    for field in fields:
        result = _answer(whole[field.name], field, lenient) if whole and field.name in whole else problem
        if isinstance(result, FieldAnswer):
            answers[field.name] = result
        else:
            problems[field.name] = result
    return ParsedReply(answers, problems, cut_off)


def _json_object(text: str) -> tuple[dict[str, Json] | None, str]:
    """The object in a reply. A code fence or a sentence around it costs no repair."""
    if not text:
        return None, "The reply was empty."
    if "{" not in text or text.startswith("|"):
        table = re.search(r"^\s*\|.*\|\s*$", text, re.MULTILINE)
        return None, f"The reply was {'a Markdown table' if table else 'prose'}, not a JSON object."
    decoder = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)
    try:
        return _storable(decoder.raw_decode(text, text.index("{"))[0]), ""
    except (ValueError, RecursionError) as error:
        return None, f"The reply was not valid JSON ({getattr(error, 'msg', error)})."


def _finished_members(text: str) -> dict[str, Json] | None:
    """The fields that were complete where a JSON object broke off; None if the text is no such thing."""
    if "{" not in text:
        return None
    try:
        partial = from_json(_storable(text[text.index("{") :]), allow_partial=True, allow_inf_nan=False)
    except ValueError:
        return None
    return dict(list(_storable(partial).items())[:-1])


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(f"{literal} is not a number")
    return number


def _storable(value: Json) -> Json:
    if isinstance(value, dict):
        return {_storable(name): _storable(member) for name, member in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return _UNSTORABLE.sub("\ufffd", value) if isinstance(value, str) else value


def _answer(given: Json, field: Field, lenient: bool) -> FieldAnswer | str:
    if given is None or given == []:
        return FieldAnswer(None)
    quotes = given.get("quotes") if isinstance(given, dict) else None
    quotes = [quotes] if isinstance(quotes, str) else quotes or []
    well_formed = isinstance(quotes, list) and all(isinstance(quote, str) for quote in quotes)
    if not (isinstance(given, dict) and "value" in given and well_formed):
        return 'The field must be null, or an object with "quotes" (a list of strings) and "value".'
    value = from_wire(given["value"], field.definition)
    if lenient and isinstance(value, str):
        with suppress(NotAValueError):
            value = typed_value(value, field.definition)
    if value not in (None, "", []) and (problem := problem_with(field.definition, value)):
        return f"{_MISFIT}: {problem}"
    return FieldAnswer(value, quotes)
