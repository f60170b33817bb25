"""Where a value is missing: the unfilled places of a form, and what a filed copy strikes out."""

import re
from bisect import bisect_left

from clausebook.facts import Span
from clausebook.text.normalise import HAN, fold
from clausebook.text.patterns import lazy

_RULE = lazy(r"__+|_(?=\s?[年月日,])|\.\.{5,}(?!\.|\s*\d)|……{2,}(?!…|\s*\d)")
_BRACKETED = lazy(
    r"\[[^\[\]]{0,160}\]|【[^【】]{0,40}】|\{\{?[^{}]{1,60}\}\}?|<<?[^<>@/]{2,60}>>?|«[^«»]{1,60}»"
)
_EMPTY = lazy(r"[\s_.…●•·○■/-]*|x{1,2}|tb[acd]")
_PROMPT = lazy(
    r"\b(?:insert|fill|enter|specify|select|choose|describe|name|date|address|amount|number|state|country"
    r"|jurisdiction|party|company|customer|client|supplier|provider|vendor|counterparty|employee|entity"
    r"|title|day|month|year|term|period|price|fees?|law|purpose)s?\b|#|填写|填入|名称|姓名|日期|金额|地址"
)
_REMARK = lazy(
    r"\*|redact|omit|confidential (?:treatment|information|portion)|signature|\bpages?\b|intentionally"
    r"|reserved|deleted|\bseal\b|\blogo\b|\d{4}"
)
_HAN_GAPS = lazy(
    r"(?:(?<![\d ])(?:20)? {1,40}|[x×]{2,4}|(?<=[:自至于从]))年[ x×]{0,12}月[ x×]{0,12}日"
    r"|(?<=\d)\s?年[ x×]{1,12}月[ x×]{1,12}日"
    rf"|(?<=[{HAN}:¥]) {{2,40}}(?=元|万元|%|个月|个工作日|[年日天份])"
    rf"|(?<!x)(?:x{{2,3}}|×{{2,6}})(?=[{HAN}]{{0,6}}(?:公司|元))"
)
_SIGNATURE_LABEL = lazy(
    r"(?:\b(?:by|name|title|its|signature|signed|witness|attest|position|per)|(?:^|[_:])\s*date|/s/[^_]*"
    r"|签字|签名|盖章|签章|代表人?|代理人)[\s):]*$"
)
_TYPED_IN = lazy(r"(?<!_)_++[^\W_](?:[^_\n]{0,60}[^\s_:])?_+")
_RUNS_INTO = lazy(r"\b(?:and|on|of|between|dated|is|for|by) \Z")
_FORM_WORDS = lazy(r"[年月日元,/]|至|起|个月")
_STRUCK = r"[\s.…]{0,5}(?:[*†‡+^•#] ?){3,40}[\s.…]{0,5}|[\s.…]{0,5}(?:[*†‡] ?){1,2}[\s.…]{0,5}|\s?x{3,40}\s?"
_WITHHELD = (
    r"[^\[\]【】]{0,80}?(?:redact|confidential treatment"
    r"|(?<!intentionally )(?:omitted|withheld|deleted) (?:and filed|pursuant)"
    r"|(?:information|material|text|portions?|amount|price) (?:has been |is )?(?:omitted|withheld|deleted)"
    r"|隐去|隐藏|脱敏|涂黑|豁免披露)[^\[\]【】]{0,160}|\s?\**(?:confidential|omitted|withheld|ctr?|保密|略)\**\s?"
)
_REDACTION = lazy(
    rf"[\[【](?:{_STRUCK}|{_WITHHELD})[\]】]|[({{<](?: ?(?:\* ?){{2,40}}|redacted)[)}}>]"
    r"|(?P<bare>\*(?: ?\*){2,}+|(?<=[$€£¥])\s?\*{1,2}|\*{1,2}(?= ?(?:%|(?:day|month|year)s?\b|万?元|个月)))"
    r"|█+|■{2,}|(?<![a-z/-])x{4,}+(?![a-z/]|-x|\s?年)|(?<=[$€£¥])\s?x[x,.]+x|\*+redacted\*+"
)
_HINT_OF_A_REDACTION = lazy(r"[\[【{<*█■(x](?:(?<![(x])|(?<=x)(?=[x,.])|(?=redacted))")
"""Trying the whole pattern at every character would take twenty times as long."""
_TICK = r"[☑☒✓✔√þ]|■(?<!■■)(?!■)|\[ ?[xX] ?\]|\( [xX] \)|\(X\)"
_BOX = r"[□☐](?![✓✔√])|\[ \](?!%)|\( \)"
_TICKED = lazy(rf"(?=[☑☒✓✔√þ■\[(])(?:{_TICK})")
# An option of a word or two, such as □月, ends at the next comma. A longer one is a sentence.
_UNTICKED = lazy(rf"(?:{_BOX})(?:[{HAN}]{{1,2}}(?=，)|(?:(?!{_TICK}|{_BOX})[^\n\t。；]){{1,300}})")
_BOXES = ("□", "☐", "[ ]", "( )")
_DRAFTING_NOTE = lazy(
    r"\[(?i:drafting note|note to draft\w*|guidance(?: note)?|for example):[^\[\]]{0,900}\]"
)
_NEARBY = 600
# 20__ and 202_ are years that nobody has filled in.
_REST_OF_A_LINE = lazy(
    rf"(?<=[{HAN}：¥￥])_++(?=\d)|(?<=[\d整])(?!(?:(?<=\D19)|(?<=\D20)|(?<=\D20\d))_+年)_++(?=[{HAN}）。])"
)


def not_agreed(text: str) -> list[Span]:
    """A form's notes for the drafter, and its options that have an empty box while a box nearby is ticked."""
    ticks = [tick.start() for tick in _TICKED.finditer(text)] if any(box in text for box in _BOXES) else []
    unticked = [
        option
        for option in (_UNTICKED.finditer(text) if ticks else ())
        if bisect_left(ticks, option.start() - _NEARBY) < bisect_left(ticks, option.end() + _NEARBY)
    ]
    return sorted(Span(*each.span()) for each in (*unticked, *_DRAFTING_NOTE.finditer(text)))


def rests_of_lines(text: str) -> list[Span]:
    """What is left of a Chinese form's line on either side of the figures that were typed on it."""
    return (
        [Span(*rest.span()) for rest in _REST_OF_A_LINE.finditer(text)]
        if "_" in text and not text.isascii()
        else []
    )


def redactions(text: str) -> list[Span]:
    """Places where the contract states something that this copy hides, such as [***]."""
    folded = fold(text)
    found, taken = [], 0
    for hint in _HINT_OF_A_REDACTION.finditer(folded):
        starts = range(max(taken, hint.start() - 2), hint.start() + 1)
        if match := next(filter(None, (_REDACTION.match(folded, start) for start in starts)), None):
            taken = match.end()
            if not (match["bare"] and _stands_alone(folded, match)):
                found.append(Span(*match.span()))
    return found


def _stands_alone(text: str, stars: re.Match[str]) -> bool:
    """A line of stars divides the text, and hides nothing."""
    before = text[max(0, stars.start() - 80) : stars.start()].rpartition("\n")[2]
    return not (before + text[stars.end() : stars.end() + 80].partition("\n")[0]).strip()


def blanks(text: str) -> list[Span]:
    """Places left to fill in. Redactions, signature lines and lines already typed on are not."""
    folded = fold(text)
    found = [Span(*match.span()) for match in _BRACKETED.finditer(folded) if _is_placeholder(match)]
    typed_on = {
        edge
        for match in (_TYPED_IN.finditer(folded) if "_" in folded else ())
        if not _FORM_WORDS.match(match[0].strip("_"))
        for edge in match.span()
    }
    typed_on.update(*rests_of_lines(text))
    found += [
        Span(*match.span())
        for match in _RULE.finditer(folded)
        if typed_on.isdisjoint(match.span()) and not _is_signature_line(folded, match)
    ]
    if "年" in folded or "元" in folded or "公司" in folded:
        found += [Span(*match.span()) for match in _HAN_GAPS.finditer(folded)]
    merged: list[Span] = []
    for span in sorted(found):
        if merged and span.start < merged[-1].end:
            merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
        else:
            merged.append(span)
    return merged


def _is_placeholder(match: re.Match[str]) -> bool:
    bracketed = match[0]
    inside = bracketed.strip("[]【】{}<>«»")
    if bracketed[0] == "[" and inside in ("x", " "):
        # A check box, unless a sentence runs into it.
        return inside == " " and bool(
            _RUNS_INTO.search(match.string, max(0, match.start() - 9), match.start())
        )
    if bracketed.startswith(("{{", "<<")) or _EMPTY.fullmatch(inside):
        return True
    return bool(_PROMPT.search(inside.replace("_", " "))) and not _REMARK.search(inside)


def _is_signature_line(text: str, rule: re.Match[str]) -> bool:
    before = text[max(0, rule.start() - 60) : rule.start()].rpartition("\n")[2]
    after = text[rule.end() : rule.end() + 60].partition("\n")[0]
    return not (before + after).strip(" _") or bool(_SIGNATURE_LABEL.search(before))
