"""A statement of an amendment: which term a value in it belongs to, and whether that is the old value or the new."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from clausebook.facts import Span
from clausebook.families.amendment import Action
from clausebook.families.changes.cues import CUES, IN_PASSING, MAKES_A_CHANGE, OTHER_MATTER
from clausebook.families.wording import CHINESE_CONTRACT, CONTRACT, ends_with
from clausebook.text.dates import DateMention, DateOrder, dates
from clausebook.text.durations import DurationMention, durations
from clausebook.text.last_days import last_days
from clausebook.text.money import AmountMention, amounts
from clausebook.text.patterns import lazy

_NEXT_STATEMENT = lazy(
    r";|,(?= (?:provided|but|except that|save that)\b)|,(?=但|其[他余中])|(?<=不变),|,(?=[^,]{0,12}不[作做予变])"
    r"|(?<!\bbe,)(?<!\bbe) (?=and (?:that )?(?:(?:the|its|this|our) (?:[\w'-]+ ){1,4}?|\w+ )(?<!hereby )"
    r"(?:is|are|shall|will|may|must|goes)\b)(?=and (?!hereby))|, (?=and \(\w+\))"
)
_ASIDE = lazy(r", (?:including|together with|exclusive of|excluding) [^,]{1,60},|\([^()\d]{8,80}\)")
_OPENING = lazy(
    r"\W*(?:(?:[\d.]+|\w{1,3}[).、]|第.{1,3}条)\W*)*(?:and |but )?(?:\(\w+\) )?(?:[\w ]{1,30}[.:] )?"
    r"(?:(?:effective|as of|as from|from|with effect|commencing|beginning|notwithstanding|subject|accordingly|in|for"
    r"|upon|during|pursuant|by|except|unless|as a result|therefore)\b.{0,200}?, )*"
    r"(?:.{0,60}?\b(?:agree|acknowledge|confirm|provide|so)s?d? that )?\W*(?:[\w'-]+ ){0,4}\W?"
)
_QUALIFIED = lazy(
    r"(?<![\w'])(?!(?:the|this|its|an?|our|their|initial|original|current|new|final|scheduled|stated|agreement"
    r"|contract|lease"
    r"|extended|of|section|revised|amended|licen[cs]e|subscription|employment|services?|total|loan|commitment|facility"
    r"|base|primary|adjusted|extension|existing|present|said|such|fixed|further|additional|second|and|to|that|from"
    r"|year|month|renewed|contractual|overall|agreed)\b)[a-z]{3,} (?:(?:loan|facility|commitment|services?"
    r"|license) )?\Z"
)
_OF_A_PART = lazy(
    r"\"? (?:of|for|applicable to) (?P<part>[^.;:\d$]{2,70}?)(?: \d\d?)? (?:is|are|shall|will|to|by|until|through"
    r"|from)\b"
)
_THE_WHOLE = lazy(
    rf"\b(?:{CONTRACT}(?! (?:for|to) )|term|the (?:services|work|loan)$|premises|project|employment"
    r"|engagement|years?|months?|non-?renewal|terminat\w+|renew\w*|convenience|this change order)\b"
)
_BEFORE_A_CHINESE_TERM = lazy(r"[^,、:。;\"\d.) ]*\Z")
_THE_CHINESE_WHOLE = lazy(
    rf".*(?:{CHINESE_CONTRACT}|》|[费款]在原?|累计|[约规]定|项下|[后前]|基础上|[条款]|[起将把意认致]|决定|即|现|并"
    r"|且|通知)中?之?的?"
    r"|(?:[原主本该新每月年]|[双甲乙]方|[在就对除从]|上述|房屋|签约|含税|提前|书面|的|不?再?续[约签]|基本|工程|项目"
    r"|服务|租赁|合作)*"
)
_ONLY_LINKS = lazy(
    r"(?:\W|\b(?:is|are|be|shall|will|hereby|now|then|\w+ly|therefore|and|as|set|forth|out|stated|specified|in"
    r"|under|of|for"
    r"|the|this|that|an?|sections?|clauses?|articles?|agreement|contract|lease|change|order|amendment|including|payable"
    r"|pursuant|terms|to|from|by|with|at|amount|sum|new|total|reads?|means?|equals?|not|exceed|becomes?|goes|up|down"
    r"|services|work|term|s|us|no|thru|through|\w+(?:creas|duc|rais|ris|chang|revis|adjust|amend|plac|odifi)\w*"
    r"|were|(?:rais|ris|chang|revis|adjust|amend|lower)\w*|cut|falls|uplifted)\b|\d|[^\x00-\x7f])*"
)

_FROM = lazy(
    r"(?:effective(?: as of| on| from)?|(?<!have )effect (?:from|on)|as (?:from|of)"
    r"|from(?: and (?:after|including))?|on (?:and|or) after"
    r"|(?:commenc|beginn|start)\w+(?: on| from| as of)?)(?: the)? \Z|[自从]\Z"
)
_DATED = lazy(r"dated(?: as of)?(?: the)? \Z")
_OLD = lazy(
    r"(?:\b(?:currently|presently|originally|previously|formerly|otherwise|due to|scheduled to|set to|was|were)\b"
    r"(?:(?!\bto\b(?! expire| end| terminate)|shall|\bis (?:hereby|extended|now)|\)|, ).){0,50}"
    r"|(?:instead of|rather than|in (?:lieu|place) of|and not|beyond|not (?:expire|end|terminate))(?: on| the)? "
    r"|(?:original|prior(?! written| notice)|previous|current|existing)\b"
    r"(?:(?!\bto\b|\bby\b|\bnew\b|\bfor\b|until|through|shall|extended|increased|revised|[$€£]).){0,60}"
    r"|(?:原定|原为|原约定|原于|由|(?:变更|修改|调整)前)(?:(?![变调改延增减缩续,]).){0,30})\Z"
)
_GIVES_WAY = lazy(
    r"[^,;]{0,25}?(?:\bto |until |through |(?:变更|调整|修改|改|延长|缩短|增加|减少|提高|降低|[上下]调|调[增减]|延"
    r"|增|降)[为至到])"
)
_IS_CHANGED = lazy(
    r"[^,;$]{0,30}? (?:is|shall be|will be) (?:hereby )?(?:increased|decreased|reduced|raised|replaced)"
)
_NOW_CHANGED = lazy(r"现.{0,8}?(?:变更|调整|修改|改为|延)")
_BY = lazy(
    r"\b(?:by|additional|further|another|extra|(?:increase|decrease|reduction|credit|extension) of|in the amount of"
    r"|extended|increase|decrease|adds)(?: (?:up to|equal to|an?|the|sum|amount|total|of|period|term|additional|further"
    r"|approximately))*[ :(]*\Z"
    r"|(?:extend|renew|prolong)\w*(?:(?!\bto\b|until).){0,110} for"
    r"(?: (?:an?|one|two|three|\(\d\)|period|term|of|additional|further|renewal|second|successive))* \Z"
    r"|\b(?:increase|decrease|reduction|addition) (?:to|in) (?:(?!\bfrom\b|\bto\b|\bis\b).){0,50}\Z"
    r"|(?:增加|追加|另增|调[增减]|减少|[核扣][增减]|[上下][调浮涨]|提高|降低|延[长期续后]|顺延|展期|缩[短减]"
    r"|推[迟后]|续[签租期展约]|继续(?:合作|履行|承租))(?!后)"
    r"(?:(?![为至到,]).){0,10}\Z"
    r"|(?:增加|追加|调[增减]|减少|延长|续[签租期展约])的?(?:期限?|金额|价款)?为.{0,4}\Z"
)
_MOVES = lazy(
    r"(?P<down>reduc|\bcut\b|falls|goes down|brought forward|decreas|lower|shorten|deduct|discount|credit of|[减降缩]"
    r"|下[调浮])|increas|goes up|prolong|postpon|deferr|exten[ds]|renew|rais|rise|uplift|继续|lengthen|addition"
    r"|adds|further"
    r"|another"
    r"|extra|[增加延续提涨]|上[调浮]|展期|推[迟后]"
)
_ADDED = lazy(
    r"(?:\)| \([\d.]+ ?%\))? (?:(?:is|are|shall be|will be) (?:hereby )?(?P<verb>added to|deducted from)"
    r"|(?=extension|renewal)|(?P<noun>increase|uplift|rise|reduction|decrease|discount) (?:in|to|of|on)\b)"
)
_TAKEN_AWAY = ("deducted from", "reduction", "decrease", "discount")
_MORE = lazy(" (?:more|further|additional|extra) ")
_TO = lazy(" to ")
_REACH = 40


@dataclass(frozen=True)
class Statement:
    """A sentence, or its part between semicolons, with what the lines above it have said."""

    text: str
    low: str
    order: DateOrder | None = None
    topic: str = ""
    """Its heading, and the instruction that it completes."""
    is_new_wording: bool = False

    @cached_property
    def changes(self) -> bool:
        """Whether it has words of change of its own."""
        return bool(MAKES_A_CHANGE.search(self.low))

    @cached_property
    def days(self) -> list[DateMention]:
        full = dates(self.text, self.order)
        ends = [end for end in last_days(self.text) if not any(end.start <= d.start < end.end for d in full)]
        return sorted([*full, *ends], key=lambda each: each.start)

    @cached_property
    def lengths(self) -> list[DurationMention]:
        return durations(self.text)

    @cached_property
    def sums(self) -> list[AmountMention]:
        return amounts(self.text)

    @cached_property
    def _cues(self) -> dict[str, list[re.Match[str]]]:
        return {
            field: [
                each for each in cue.finditer(self.low) if not ends_with(IN_PASSING, self.low, each.start())
            ]
            for field, cue in CUES.items()
        }

    @cached_property
    def _other_matters(self) -> list[int]:
        plain = _ASIDE.sub(lambda aside: " " * len(aside[0]), self.low)
        return [each.start() for each in OTHER_MATTER.finditer(plain)]

    def cue(self, field: str) -> re.Match[str] | None:
        return next(iter(self._cues[field]), None)

    def is_subject(self, field: str) -> bool:
        """Whether the statement opens with this term, as "The total price is" does."""
        cue = self.cue(field)
        if not cue or not self.low.isascii():
            return bool(cue) and not re.search(
                r"[应须].{0,8}支付|[如若]", self.low[: cue.start() if cue else 0]
            )
        before = self.low[: cue.start()]
        return bool(_OPENING.fullmatch(before)) and not re.search(
            r"\b(?:shall|will|may|pay)\W+(?:\w+\W+){0,3}\Z", before
        )

    def is_about(self, field: str, at: int) -> bool:
        """Whether, of all that the words before a value speak of, this field comes last."""
        cues = [cue for cue in self._cues[field] if cue.start() < at]
        others = [start for start in self._other_matters if start < at]
        if not cues:
            rivals = (cue for name in CUES for cue in self._cues[name] if cue.start() < at)
            on_topic = CUES[field].search(self.topic) and not OTHER_MATTER.search(self.topic)
            return bool(on_topic) and not others and not any(rivals)
        last = cues[-1].start()
        return not others or others[-1] < last - _REACH or "," in self.low[others[-1] : last]

    def is_added_to(self, field: str, end: int) -> bool:
        """For a value that comes before its term: "two years are added to the term"."""
        added = _ADDED.match(self.low, end) or (" adds " in self.low[:end] and _TO.match(self.low, end))
        return bool(added and any(end <= cue.start() < added.end() + 15 for cue in self._cues[field]))

    def leads_straight_to(self, cue: re.Match[str], at: int) -> bool:
        """Whether only plain words stand between a term and a sum, unlike "includes a contingency of"."""
        between = list(self.low[:at])
        for each in (each for each in self.sums if each.end <= at):
            between[each.start : each.end] = " " * (each.end - each.start)
        return bool(_ONLY_LINKS.fullmatch(re.sub(r"\([^()]*\)", "", "".join(between[cue.end() :]))[:300]))

    def is_of_a_part(self, field: str) -> bool:
        """As in "the Warranty Term", or "the term for the Berlin site"."""
        if not (cue := self.cue(field)):
            return False
        if not cue[0].isascii():
            before = ends_with(_BEFORE_A_CHINESE_TERM, self.low, cue.start(), 40)
            is_a_verb = field in ("notice_period", "renewal_term") or cue[0].startswith(("续", "》"))
            return not is_a_verb and bool(before) and not _is_the_whole(before[0] if before else "")
        part = _OF_A_PART.match(self.low, cue.end())
        if part and not _THE_WHOLE.search(part["part"]):
            return True
        may_be_qualified = re.match(r"term\b|\w+ date\b", cue[0])
        return bool(may_be_qualified and ends_with(_QUALIFIED, self.low, cue.start()))

    def is_old(self, start: int, end: int) -> bool:
        gives_way = self.low.endswith(("from ", "from the ", '"'), 0, start) or not self.low.isascii()
        is_new = self.low.endswith((" to ", " by "), 0, start) or ends_with(_BY, self.low, start, 160)
        return bool(
            (ends_with(_OLD, self.low, start) and "as if " not in self.low[:start])
            or (self.low.endswith(" of ", 0, start) and _IS_CHANGED.match(self.low, end))
            or _NOW_CHANGED.search(self.low, end)
            or (gives_way and _GIVES_WAY.match(self.low, end) and not is_new)
        )

    def starts_on(self, day: DateMention) -> bool:
        return bool(ends_with(_FROM, self.low, day.start)) or self.low.startswith("起", day.end)

    def only_mentions(self, day: DateMention) -> bool:
        """Whether a day is a document's date, or one by which something is due."""
        return bool(
            ends_with(_DATED, self.low, day.start)
            or re.search(r"(?:(?<!replaced )\bby|before|later than|prior to) \Z", self.low[: day.start])
            or re.match(r"之?前|所?签|订立", self.low[day.end :])
        )

    def action(self, start: int, end: int) -> Action:
        """Whether a value is the new one, or how much is added or taken away."""
        if added := _ADDED.match(self.low, end):
            return Action.DECREASE if (added["verb"] or added["noun"]) in _TAKEN_AWAY else Action.INCREASE
        if _MORE.search(self.low, start, end):
            return Action.INCREASE
        verbs = [*_MOVES.finditer(self.low, 0, start)]
        if not (verbs and ends_with(_BY, self.low, start, 160)):
            return Action.SET
        verbs = [each for each in verbs if each[0] not in ("further", "addition", "another")] or verbs
        return Action.DECREASE if verbs[-1]["down"] else Action.INCREASE


def _is_the_whole(before: str) -> bool:
    """Whether the Chinese words before a term leave it the contract's own, unlike 二号车间的."""
    return any(
        _THE_CHINESE_WHOLE.fullmatch(before[:cut]) and _THE_CHINESE_WHOLE.fullmatch(before[cut:])
        for cut in range(len(before) + 1)
    )


def statements_in(low: str, start: int = 0) -> list[Span]:
    cuts = [start, *(each.end() for each in _NEXT_STATEMENT.finditer(low, start)), len(low)]
    return [Span(*each) for each in pairwise(cuts)]
