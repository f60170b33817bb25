"""Who enters into a Chinese contract: the names after labels such as 甲方（出租人）：."""

import re
from collections.abc import Iterator
from dataclasses import replace

from clausebook.extractors.offline.contract_text import BLANK, ContractText
from clausebook.extractors.offline.parties.party import WITHOUT_A_NAME, Party
from clausebook.extractors.offline.parties.roles import CHINESE_ROLE, STEM
from clausebook.text.normalise import HAN, fold
from clausebook.text.patterns import lazy

_COUNT = r"(?:[一二三四五六七八九十]|\d\d?)?"
_NOTE = r"(?: ?\([^()\n]{1,24}\))"
_LABEL = lazy(
    rf"(?:(?<![{HAN}])|(?<=合同|协议)(?={STEM}))(?P<role>(?:{STEM}|{CHINESE_ROLE}){_COUNT})"
    rf"(?:名称|姓名|全称| ?party [a-d])?(?:/[{HAN}]{{2,4}})?{_NOTE}{{0,2}}"
    r"(?: ?[:|]+ ?|(?= (?:单位|公司)?(?:名称|姓名)))"
)
_ALIAS = lazy(f"{STEM}|{CHINESE_ROLE}")
_SHORT_NAME = lazy(r" ?\((?:以下|下)?(?:简称|称)?为?[^()]{0,30}\)")
_CALLED = lazy(
    rf'\((?:以下|下)?(?:简?[称稱])?为?:? ?["「]?(?:{STEM}|{CHINESE_ROLE})["」]?[^()]{{0,16}}\)'
    r'|\((?:[^()]{0,60},)?(?:(?:以下|下文?)(?:简|合|统)?[称稱]为?:? ?["「]?|["「])(?P<short>[^()"」]{1,12})["」]?\)'
)
_RECITALS = lazy("鉴于|鑒於|第一条|如下[:。]")
_BETWEEN = lazy(
    r"(?:合同|协议)书?(?:[^,。]{0,30}?)由(?P<names>[^,。:]{6,300}?)(?:[于在][^。]{0,50}?)?(?:双方)?(?:共同)?(?:签订"
    r"|签署|订立)"
)
_LISTED_NAME = lazy(
    r"(?:(?:^|(?<=[^、]))[、与和及])?(?P<name>.+?)(?=、|(?<=[司心学院所行社厂店局)])[与和及]|$)"
)
_BODY = (
    "公司|企业|中心|大学|学院|学校|[小中]学|医院|研究[院所]|事务所|[银支分]行|合作社|委员会|协会"
    "|集团|集團|工作室|政府|办事处|办公室|管委会|村委会|基金会|幼儿园|大队|酒店|农场|商行|[馆站厅处]|[厂店局社部]"
)
_ORGANISATION = lazy(
    rf"(?:株式会社|有限会社)[{HAN}]{{2,12}}"
    rf"|(?:[{HAN}a-z\d·&-]|\([{HAN}]{{2,6}}\)){{2,40}}(?:{_BODY})(?:\((?:有限|普通|特殊普通)合伙\))?"
)
_PERSON = lazy(rf"[{HAN}]{{2,4}}(?:·[{HAN}]{{1,8}})*(?![{HAN}:])")
_WHOLE_LINE = lazy(rf"(?!{STEM})[{HAN}]{{5,20}}(?= *$)")
_FOREIGN = lazy(r"[a-z][a-z\d .,&'-]{2,80}[a-z.]")
_NEXT_LABEL = lazy(rf"{STEM}|法定代表|住所|地址|统一社会|身份证|联系|电话|授权代表|签[订署约字]|日期|盖章")
_PROSE = lazy("^(?:应|须|指|系|为)|应当|负责|有权|..的")
_NAME_LABEL = lazy(r"\s?(?:单位|公司|企业)?(?:名称|姓名) ?[:|]+ ?")
_LEAD_IN = lazy(
    r"(?:.*[。;]|.*,(?=委托|聘请)|[^,]*?(?:由|[双各]方:))?[ ,、]*(?:以?及|聘请"
    r"|委托|[与和與向](?=.{2,}))?(?: ?\(\d\d?\)|\d\d?[.、])? ?"
)

_HEADING = rf"(?:{STEM}|{CHINESE_ROLE})(?:[（(][^（）()\n]{{1,12}}[）)])?"
_ROLES_ACROSS = lazy(
    rf"(?m)^(?:[^\t\n]{{0,6}}\t)??(?P<roles>{_HEADING}(?:\t{_HEADING})+)\n(?:[^\t\n]{{0,4}}(?:名称"
    rf"|姓名|全称)[^\t\n]{{0,6}}\t)?(?P<names>.+)"
)

_HEAD_LINE = lazy(
    rf"(?m)^(?P<label>[{HAN}]{{0,10}}(?:[方人商户戶者家]|单位|公司|企业|机构|员工)|[{HAN}]{{2,10}}(?=[（(]{STEM}))"
    r"(?:[（(](?P<alias>[^（）()\n]{1,12})[）)])?[ \t]?[：:\t ]+"
)
_NO_PARTY = lazy("联系|联络|代表|负责|代理人|经办|开户|收款|收货|见证|鉴证|监制")
_BODY_BEGINS = lazy(r"第一[条節节款章]|\n(?:一、|1[.、]|[（(]一[）)])|鉴于")
_HEAD = 600

_AFTER_A_LABEL = 0.95
_IN_PROSE = 0.85
_NEXT_IN_A_LIST = 120


def chinese_parties(contract: ContractText) -> list[Party]:
    parties: list[Party] = []
    found = [*_labelled(contract), *_under_headings(contract)]
    if len({party.name for party in found if party.name}) < 2:
        found = [*_at_the_head(contract), *found]
    found += _called(contract, any_alias=len({party.name for party in found if party.name}) < 2)
    for party in sorted(found or _listed(contract), key=lambda party: party.span.start):
        same = (p for p in parties if _is_same(p, party, parties[-1]))
        known = next(same, None)
        if known is None:
            if party.name or len(parties) < 2 or re.match(STEM, party.role or ""):
                parties.append(party)
        elif party.name and not known.name:
            parties[parties.index(known)] = replace(party, aliases=_ordered(*known.aliases, *party.aliases))
        elif party.name == known.name:
            parties[parties.index(known)] = replace(known, aliases=_ordered(*known.aliases, *party.aliases))
    # Where the contract has 甲方 and 乙方, a label such as 保证人 or 客户 further on is not a party to it.
    last = max((party.span.end for party in parties if re.match(STEM, party.role or "")), default=None)
    return [party for party in parties if last is None or party.span.start < last + 300]


def _is_same(known: Party, party: Party, latest: Party) -> bool:
    """Two names share a role only where they stand together: later, it is whoever signs for the party."""
    if known.name and party.name:
        is_another = party.span.start < latest.span.end + _NEXT_IN_A_LIST and party.role == latest.role
        if known.name == party.name or is_another:
            return known.name == party.name
    numbered = party.role != known.role and all(
        re.search(r"[^方人商]$", p.role or "") for p in (known, party)
    )
    return bool(set(known.aliases) & set(party.aliases)) and not numbered


def _ordered(*aliases: str) -> tuple[str, ...]:
    return tuple(sorted(dict.fromkeys(aliases), key=lambda alias: not re.match(STEM, alias)))


def _labelled(contract: ContractText) -> Iterator[Party]:
    low = fold(contract.text.replace("\t", "|")).replace("\n", " ")
    for label in _LABEL.finditer(low):
        start = label.end()
        if name_label := _NAME_LABEL.match(low, start):
            start = name_label.end()
        start += len(low[start : start + 20]) - len(low[start : start + 20].lstrip("_【[ "))
        line = contract.text[start : start + 100].partition("\n")[0]
        following = _NEXT_LABEL.search(low, start, start + len(line))
        limit = following.start() if following else start + len(line)
        on_next_line = "\n" in contract.text[label.end() - 1 : label.end()] and not name_label
        if _ALIAS.fullmatch(low[start:limit].strip(" |")):
            continue
        name = _ORGANISATION.match(low, start, limit)
        if name and _PROSE.search(name[0]):
            continue
        if not name and not on_next_line and not _ALIAS.match(low, start):
            name = _PERSON.match(low, start, limit) or _FOREIGN.match(low, start, limit)
        if not name and not on_next_line and label.start() < _HEAD and not _PROSE.search(low[start:limit]):
            name = _WHOLE_LINE.match(low, start, limit)
        aliases = [
            label["role"],
            *_ALIAS.findall(label[0]),
            *re.findall(rf"\(([{HAN}]{{1,4}}[方人商])\)", label[0]),
        ]
        if name:
            end = name.end()
            if short := _SHORT_NAME.match(low, end):
                aliases += _ALIAS.findall(short[0]) + re.findall(r'"([^"]{1,12})"', short[0])
                end = short.end()
            written = contract.text[name.start() : name.end()]
            yield Party(written, _ordered(*aliases), contract.span(label.start(), end), _AFTER_A_LABEL)
            while low.startswith("、", end) and (name := _name_at(low, end + 1, limit)):
                end, written = name.end(), contract.text[name.start() : name.end()]
                yield Party(written, _ordered(*aliases), contract.span(label.start(), end), _AFTER_A_LABEL)
        elif on_next_line or not low[start:limit].strip() or low.startswith((BLANK, "("), start):
            end = start + 1 if low.startswith(BLANK, start) else label.start() + len(label[0].rstrip())
            yield Party(
                None, _ordered(*aliases), contract.span(label.start(), end), WITHOUT_A_NAME, blank=True
            )


def _at_the_head(contract: ContractText) -> Iterator[Party]:
    """Lines above the first clause with a name after any label at all: 聘请方：, or 用能单位（甲方） in a table."""
    body = _BODY_BEGINS.search(contract.text, 0, _HEAD)
    for line in _HEAD_LINE.finditer(contract.text, 0, body.start() if body else _HEAD):
        start = line.end()
        rest = contract.text[start : start + 100].partition("\n")[0]
        name = _ORGANISATION.match(contract.low, start, start + len(rest))
        if not name and _ALIAS.search(line[0]):
            name = _PERSON.match(contract.low, start, start + len(rest))
        if name and not (_NO_PARTY.search(line["label"]) or _PROSE.search(name[0]) or _ALIAS.match(name[0])):
            aliases = _ordered(*filter(None, (line["label"], line["alias"])))
            yield Party(
                contract.text[start : name.end()], aliases, contract.span(line.start(), name.end()), _IN_PROSE
            )


def _name_at(low: str, start: int, end: int) -> re.Match[str] | None:
    return _ORGANISATION.match(low, start, end) or _PERSON.match(low, start, end)


def _under_headings(contract: ContractText) -> Iterator[Party]:
    """A table with the roles across its top, and the names in the row below or in the row 名称."""
    for table in _ROLES_ACROSS.finditer(contract.text):
        roles = [_ALIAS.findall(cell) for cell in table["roles"].split("\t")]
        start = table.start("names")
        for aliases, cell in zip(roles, table["names"].split("\t"), strict=False):
            if name := _name_at(contract.low, start, start + len(cell)):
                span = contract.span(table.start("roles"), name.end())
                yield Party(contract.text[start : name.end()], _ordered(*aliases), span, _AFTER_A_LABEL)
            start += len(cell) + 1


def _called(contract: ContractText, any_alias: bool) -> Iterator[Party]:
    """Names given in running text: 由某某公司，一家……公司（以下简称“甲方”）与……

    A name with a mere short name counts only before the recitals, and only if `any_alias`.
    """
    low, taken = contract.low, 0
    recitals = _RECITALS.search(low)
    for called in _CALLED.finditer(low, 0, 3000):
        start = max(taken, contract.text.rfind("\n", 0, called.start()) + 1)
        taken = called.end()
        in_opening = any_alias and (not recitals or called.start() < recitals.start())
        if not in_opening and (called["short"] or not (any_alias or re.search(STEM, called[0]))):
            continue
        if lead_in := _LEAD_IN.match(low[start : called.start()]):
            start += lead_in.end()
        name = _ORGANISATION.match(low, start, called.start())
        if not name and not called["short"]:
            name = _PERSON.match(low, start, called.start())
        if (
            name
            and not _ALIAS.match(name[0])
            and not _PROSE.search(name[0])
            and not low.startswith(":", taken)
            and not (low.startswith(" ", taken) and len(name[0]) < 5 and _ORGANISATION.match(low, taken + 1))
        ):
            short = contract.text[called.start("short") : called.end("short")]
            aliases = (short,) if short else _ordered(*_ALIAS.findall(called[0]))
            yield Party(contract.text[start : name.end()], aliases, contract.span(start, taken), _IN_PROSE)


def _listed(contract: ContractText) -> Iterator[Party]:
    """Names with no alias at all: 本协议由甲公司、乙公司与丙公司签订。"""
    if not (sentence := _BETWEEN.search(contract.low, 0, 1500)):
        return
    for item in _LISTED_NAME.finditer(contract.low, *sentence.span("names")):
        if (name := _name_at(contract.low, *item.span("name"))) and not re.search("[双各]方", name[0]):
            written = contract.text[name.start() : name.end()]
            yield Party(written, (), contract.span(*sentence.span()), _IN_PROSE)
