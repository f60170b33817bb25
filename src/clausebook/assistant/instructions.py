"""Sorts what a user types into standing instructions, one-off requests, and statements."""

import re
from collections.abc import Iterator

from clausebook.text.sentences import sentences

_OPENING = (
    r"^\W{0,4}(?:(?:please|and|also|but|ok(?:ay)?|oh|now|so|important|note|rule|remember(?: to)?|make sure (?:to|you)"
    r"|be sure to|(?:can|could|would|will) you|i(?: want| need|'d like| would like) you to"
    r"|you (?:must|should|are to|will))\b\W{1,3}|请你?|另外，?|麻烦你?|你要?){0,4}"
)
_REPLIES = r"(?:answers?|repl(?:y|ies)|responses?|outputs?|messages?|turns?|questions?)\b"
_ANSWER = r"(?:answer|reply|respond)"
_ONWARDS = (
    r"(?:from (?:now|here|this point) on|going forward|henceforth|in (?:the )?future"
    r"|for the rest of (?:this|the|our) (?:conversation|chat|session)"
    r"|(?:throughout|during|in|for) (?:this|our) (?:whole |entire )?(?:conversation|chat|session))\b"
)
_STANDING = re.compile(
    rf"{_OPENING}(?:(?:always|never(?! mind)|whenever|(?:every|each|any) time)\b|{_ONWARDS}"
    rf"|call me\b|when (?:i|you)\b[^?]{{1,80}},"
    rf"|(?:stop|quit) \w+ing\b|no longer\b|(?:keep|make) (?:\w+ ){{0,2}}{_REPLIES}"
    rf"|(?:in |for |(?:start|begin|end|format) )?(?:all|every|each)(?: of)?(?: your| my)? {_REPLIES}"
    r"|for (?:each|every|any|all) (?:\w+ ){1,2}(?:that )?i (?:will )?(?:send|give|paste|show|name|ask)"
    r"|总是|始终|永远|一律|以后|今后|从现在[起开]|从今|每次|每个回答|所有(?:的)?回[答复]|不要再|别再)"
    rf"|{_OPENING}(?:{_ANSWER}|use|write|give|show|cite|be|speak|keep)\b[^?]{{0,80}}"
    rf"(?:{_ONWARDS}|\balways\b|\bat all times)"
    r"|^[^？?]{0,12}(?:都|始终|一律|总是)(?:要|请)?(?:用|使用|以)[^？?]{1,16}(?:回答|回复|输出)",
    re.IGNORECASE,
)
_MANNER = re.compile(
    rf"{_OPENING}(?:(?:only )?(?:{_ANSWER}|write|speak|output)(?: to me)? (?:only|in|with|as|using|briefly|json)\b"
    r"|be (?:brief|concise|short|formal)|use\b(?!.{1,60} to \w)|do(?: not|n['’]t) (?!forget|worry)|i prefer\b"
    r"|(?:用|使用|以).{1,16}(?:回答|回复|输出)|不要)",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    rf"[?？]\W*$|[吗呢]\W*$|{_OPENING}(?:(?:list|show|find|tell|give|get|summari[sz]e|compare|check|search|look|review"
    r"|explain|count|run|read|correct|pin|save|draft|here(?: is| are|'s)|wh(?:at|ich|o|en|ere|y)|how|is|are|does)\b"
    r"|列出|查|找|告诉|总结|比较|显示|哪|谁)",
    re.IGNORECASE,
)
# A task or a fact that merely follows an instruction must not be repeated in every request.
_SPELLS_OUT = re.compile(
    rf"{_MANNER.pattern}|{_OPENING}(?:include|no|not|nothing|only|just|with(?:out)?|keep|put|omit|leave out|avoid"
    r"|round|sort|for example|e\.g|like this|that (?:is|means))\b|^[-*•{\[]|^\d+[.)] "
    r"|\b(?:keys?|columns?|format|json|markdown|bullets?|null)\b|格式|字段|例如|比如|包[含括]",
    re.IGNORECASE,
)
_POLITE = re.compile(r"^\W*(?:please\W+)?(?:can|could|would|will) you\b", re.IGNORECASE)
_QUESTION = re.compile(r"[?？]\W*$")
_PASTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_MOST_FOLLOWING = 4


def standing_instructions(message: str) -> list[str]:
    """Each in the user's own words, with the sentences that go on to spell it out."""
    paragraphs = [*_paragraphs(message)]
    # "Answer in French." beside a question is for that question. On its own, it can only be for those to come.
    alone = all(_MANNER.match(each) or _is_standing(each) for paragraph in paragraphs for each in paragraph)
    found: list[list[str]] = []
    for paragraph in paragraphs:
        following = 0
        for sentence in paragraph:
            if alone or _is_standing(sentence):
                found.append([sentence])
                following = _MOST_FOLLOWING
            elif following and _SPELLS_OUT.search(sentence) and not _REQUEST.search(sentence):
                found[-1].append(sentence)
                following -= 1
            else:
                following = 0
    return [" ".join(each) for each in found]


def statements(message: str) -> list[str]:
    """The sentences that neither ask nor instruct: where a fact worth keeping would be."""
    instructions = " ".join(standing_instructions(message))
    return [
        sentence
        for paragraph in _paragraphs(message)
        for sentence in paragraph
        if sentence not in instructions and not _REQUEST.search(sentence) and not _MANNER.match(sentence)
    ]


def _is_standing(sentence: str) -> bool:
    asks = _QUESTION.search(sentence) and not _POLITE.match(sentence)
    return not asks and bool(_STANDING.search(sentence))


def _paragraphs(message: str) -> Iterator[list[str]]:
    """Code fences and quoted lines are someone else's words."""
    for paragraph in re.split(r"\n[^\S\n]*\n", _PASTED.sub("\n\n", message)):
        yield [" ".join(span.of(paragraph).split()) for span in sentences(paragraph)]
