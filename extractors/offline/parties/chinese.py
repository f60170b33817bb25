"""Who enters into a Chinese contract: the names after labels such as 甲方（出租人）：."""

import re
from collections.abc import Iterator
from dataclasses import replace

from clausebook.extractors.offline.contract_text import BLANK, ContractText
from clausebook.extractors.offline.parties.party import WITHOUT_A_NAME, Party
from clausebook.extractors.offline.patterns import lazy
from clausebook.text.normalise import HAN, fold

_STEM = "[甲乙丙丁戊]方"
_ROLE = (
    "(?:委托|受托|出租|承租|出卖|买受|转让|受让|许可|被许可|发包|承包|出借|借款|贷款|保证|担保|披露|接收|接受|采购"
    "|供货|供应|销售|购买|服务|定作|承揽|托运|承运|寄存|保管|代理|经销|授权|被授权|投资|开发|供餐|购餐)[方人商]"
    "|[买卖供需]方|用人单位|劳动者|员工|客户"
)
_NOTE = r"(?: ?\([^()\n]{1,24}\))"
_LABEL = lazy(
    rf"(?<![{HAN}])(?:{_STEM}|{_ROLE})(?:名称|姓名|全称| ?party [a-d])?(?:/[{HAN}]{{2,4}})?{_NOTE}{{0,2}}"
    r"(?: ?[:|]+ ?|(?= (?:单位|公司)?(?:名称|姓名)))"
)
_ALIAS = lazy(f"{_STEM}|{_ROLE}")
_SHORT_NAME = lazy(r" ?\((?:以下|下)?(?:简称|称)?为?[^()]{0,30}\)")
_CALLED = lazy(rf'\((?:以下|下)?(?:简称|称)?为?:? ?"?(?:{_STEM}|{_ROLE})"?[^()]{{0,16}}\)')
_BODY = (
    "公司|企业|中心|大学|学院|学校|[小中]学|医院|研究[院所]|事务所|[银支分]行|合作社|委员会|协会"
    "|集团|工作室|政府|[厂店局社部]"
)
_ORGANISATION = lazy(
    rf"(?:[{HAN}a-z\d·&-]|\([{HAN}]{{2,6}}\)){{2,40}}(?:{_BODY})(?:\((?:有限|普通|特殊普通)合伙\))?"
)
_PERSON = lazy(rf"[{HAN}]{{2,4}}(?:·[{HAN}]{{1,8}})*(?![{HAN}:])")
_FOREIGN = lazy(r"[a-z][a-z\d .,&'-]{2,80}[a-z.]")
_NEXT_LABEL = lazy(rf"{_STEM}|法定代表|住所|地址|统一社会|身份证|联系|电话|授权代表|签[订署约字]|日期|盖章")
_PROSE = lazy("^(?:应|须|指|系|为)|应当|负责|有权|..的")
_NAME_LABEL = lazy(r"\s?(?:单位|公司|企业)?(?:名称|姓名) ?[:|]+ ?")
_LEAD_IN = lazy(
    r"(?:.*[。;]|[^,]*?(?:由|[双各]方:))?[ ,、]*(?:以?及|[与和](?=.{2,}))?(?: ?\(\d\)|\d[.、])? ?"
)

_AFTER_A_LABEL = 0.95
_IN_PROSE = 0.85


def chinese_parties(contract: ContractText) -> list[Party]:
    parties: list[Party] = []
    for party in sorted([*_labelled(contract), *_called(contract)], key=lambda party: party.span.start):
        same = (
            p for p in parties if set(p.aliases) & set(party.aliases) or (p.name and p.name == party.name)
        )
        known = next(same, None)
        if known is None:
            if party.name or len(parties) < 2 or re.match(_STEM, party.aliases[0]):
                parties.append(party)
        elif party.name and not known.name:
            parties[parties.index(known)] = replace(party, aliases=_ordered(*known.aliases, *party.aliases))
        elif party.name == known.name:
            parties[parties.index(known)] = replace(known, aliases=_ordered(*known.aliases, *party.aliases))
    # Where the contract has 甲方 and 乙方, a label such as 保证人 or 客户 further on is not a party to it.
    last = max((party.span.end for party in parties if re.match(_STEM, party.aliases[0])), default=None)
    return [party for party in parties if last is None or party.span.start < last + 300]


def _ordered(*aliases: str) -> tuple[str, ...]:
    return tuple(sorted(dict.fromkeys(aliases), key=lambda alias: not re.match(_STEM, alias)))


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
        name = _ORGANISATION.match(low, start, limit)
        if name and _PROSE.search(name[0]):
            continue
        if not name and not on_next_line:
            name = _PERSON.match(low, start, limit) or _FOREIGN.match(low, start, limit)
        aliases = _ALIAS.findall(label[0]) + re.findall(rf"\(([{HAN}]{{1,4}}[方人商])\)", label[0])
        if name:
            end = name.end()
            if short := _SHORT_NAME.match(low, end):
                aliases += _ALIAS.findall(short[0]) + re.findall(r'"([^"]{1,12})"', short[0])
                end = short.end()
            written = contract.text[name.start() : name.end()]
            yield Party(written, _ordered(*aliases), contract.span(label.start(), end), _AFTER_A_LABEL)
        elif on_next_line or not low[start:limit].strip() or low.startswith((BLANK, "("), start):
            end = start + 1 if low.startswith(BLANK, start) else label.start() + len(label[0].rstrip())
            yield Party(
                None, _ordered(*aliases), contract.span(label.start(), end), WITHOUT_A_NAME, blank=True
            )


def _called(contract: ContractText) -> Iterator[Party]:
    """Names given in running text: 由某某公司，一家……公司（以下简称“甲方”）与……"""
    low, taken = contract.low, 0
    for called in _CALLED.finditer(low, 0, 3000):
        start = max(taken, contract.text.rfind("\n", 0, called.start()) + 1)
        taken = called.end()
        if lead_in := _LEAD_IN.match(low[start : called.start()]):
            start += lead_in.end()
        name = _ORGANISATION.match(low, start, called.start()) or _PERSON.match(low, start, called.start())
        if (
            name
            and not _ALIAS.match(name[0])
            and not _PROSE.search(name[0])
            and not low.startswith(":", taken)
        ):
            aliases = _ordered(*_ALIAS.findall(called[0]))
            yield Party(contract.text[start : name.end()], aliases, contract.span(start, taken), _IN_PROSE)
