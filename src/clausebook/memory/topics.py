"""The terms of a deal that have one value at a time, and how notes name them in English and Chinese."""

import re
from typing import NamedTuple


class Topic(NamedTuple):
    name: str
    cue: str
    hint: str = ""
    """Words that name the topic only beside a value in `unit`: "pays in 30 days", but not "pays by wire"."""
    unit: str = ""


# The more particular come first, since each takes its words out of the text.
TOPICS = (
    Topic(
        "late interest",
        r"late[- ](?:payment )?(?:interest|fees?|charges?|penalty)|(?:default|overdue) interest"
        r"|interest on (?:late|overdue) \w+|(?:逾期|迟延|延迟)(?:付款)?的?(?:利息|利率|罚息)|滞纳金",
    ),
    Topic(
        "currency",
        r"(?:billing |invoice |payment )?currency|(?:结算|计价|付款)?(?:币种|货币)",
        r"pays?|paid|bill(?:s|ed)?|invoic(?:es|ed)|settles?|结算|付款|支付|开票",
        "currency",
    ),
    Topic(
        "billing cycle",
        r"(?:billing|invoicing) (?:cycle|frequency)|(?:开票|结算|计费)周期",
        r"bill(?:s|ed)?|invoic(?:es|ed)|开票|结算",
        "frequency",
    ),
    Topic(
        "payment terms",
        r"(?:payment|credit) (?:terms?|period|window|deadline)|terms of payment|net(?=[ -]?\d)"
        r"|(?:付款|支付|回款)(?:期限|条件|条款|周期|账期)|账期|月结",
        r"pay(?:s|ing|able|ments?)?|invoices?|due|settles?|terms|付款|支付|[付结]清|[回货]款",
        "time",
    ),
    Topic("renewal notice", r"(?:non-?)?renewal notice(?: period)?|不?续[约期签]通知期?限?"),
    Topic(
        "notice period",
        r"(?:termination |cancellation )?notice period|(?:termination|cancellation) notice"
        r"|(?:解约|终止|解除)?通知期限?",
        r"notice|terminat(?:e|es|ion)|cancel|提前|通知|解约|终止|解除",
        "time",
    ),
    Topic(
        "renewal term",
        r"renewal (?:term|period)|续[约期签]期限?",
        r"(?:auto-?)?renews?|renewals?|续[约期签]",
        "time",
    ),
    Topic(
        "confidentiality",
        r"(?:confidentiality|secrecy) (?:period|term)|保密期限?",
        "confidential(?:ity)?|保密",
        "time",
    ),
    Topic(
        "warranty",
        r"(?:warranty|guarantee) (?:period|term)|(?:质保|保修|质量保证)期限?",
        r"warrant(?:y|s|ies)|质保|保修",
        "time",
    ),
    Topic(
        "delivery time",
        r"(?:delivery )?lead[- ]time|delivery (?:time|period|window)|交[货付](?:周期|期限?|时间)|交期",
        r"deliver(?:s|y|ies)?|ships?|交[货付]|发货",
        "time",
    ),
    Topic(
        "liability cap",
        r"liability (?:cap|limit|ceiling)|(?:cap|limit(?:ation)?) (?:on|of) liability"
        r"|(?:赔偿责任|责任|赔偿)(?:上限|限额)",
        r"liability|liable|cap(?:s|ped)?|limit(?:s|ed)|赔偿?|责任",
        "money",
    ),
    Topic("credit limit", r"credit (?:limit|line)|(?:信用|授信)额度"),
    Topic(
        "minimum order",
        r"minimum (?:order|purchase)(?: quantity| value)?|moq|起订量|最[低小](?:订货量|订单|采购额)",
    ),
    Topic("discount", r"discount(?: rate)?|off(?: list(?: price)?)?(?=\W*$)|折扣率?"),
    Topic("commission", r"commission(?: rate)?|佣金(?:比例|率)?"),
    Topic("exclusivity", r"exclusivity(?: period)?|(?:独家|排他)期限?", r"exclusive|独家", "time"),
    Topic("non-solicitation", r"non-?solicit(?:ation)?(?: period)?|禁止招揽期?限?"),
    Topic("deposit", r"(?:security )?deposit|押金|保证金"),
    Topic("contract value", r"contract (?:value|price|sum)|合同(?:总?金额|总?价款?)"),
    Topic("effective date", r"(?:effective|start|commencement) date|生效日期?"),
    Topic("expiry date", r"(?:expiry|expiration|end) date|到期日期?", r"expires?|ends?|到期", "date"),
    Topic("contract term", r"(?:contract|initial|agreement) (?:term|length|duration)|合同(?:期限|有效期)"),
    Topic(
        "governing law",
        r"(?:governing|applicable) law|choice of law|(?:适用|管辖)的?法律|准据法",
        r"govern(?:s|ed)|laws?|适用|法律|受|管辖",
        "name",
    ),
    Topic("venue", r"venue|jurisdiction|seat of arbitration|管辖法院|仲裁地点?|争议解决地"),
    Topic("account manager", r"account manager|客户经理"),
    Topic("contact", r"(?:point of contact|contact person)|联系人|对接人", r"contact|对接|联系", "name"),
    Topic("signatory", r"(?:authori[sz]ed )?(?:signatory|signer)|(?:授权)?签[字署约]人"),
)


def whole_words(pattern: str) -> re.Pattern[str]:
    """Bounded as Latin words are, and free to stand inside unspaced Chinese."""
    edge = r"(?:(?<![A-Za-z])|(?![A-Za-z]))"
    return re.compile(rf"{edge}(?:{pattern}){edge}", re.IGNORECASE)


_PATTERNS = [(each, whole_words(each.cue), each.hint and whole_words(each.hint)) for each in TOPICS]
_ANY = whole_words("|".join(filter(None, (part for each in TOPICS for part in (each.cue, each.hint)))))


def take_topics(text: str, units: frozenset[str] | None = None) -> tuple[frozenset[str], str]:
    """The topics that a text names, and the text without their words. A question has no `units`."""
    if not _ANY.search(text):
        return frozenset(), text
    found: list[Topic] = []
    for topic, cue, _ in _PATTERNS:
        text, count = cue.subn(" ", text)
        found += [topic] * bool(count)
    named = bool(found)
    for topic, _, hint in _PATTERNS:
        if hint and (topic in found or (not named and (units is None or topic.unit in units))):
            rest, count = hint.subn(" ", text)
            found += [topic] * bool(count)
            text = text if units is None else rest
    return frozenset(topic.name for topic in found), text
