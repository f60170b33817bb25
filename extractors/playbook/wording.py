"""How each type of clause shows the sentence that binds, whom it works against, and whether it is ordinary.

Patterns are matched against lower-case text with single spaces, in which one sign stands for each mention of a
party. For `~`, see `with_gaps`. A pattern's group `who` is the party meant. With none, that is the party who acts
where the match begins.
"""

from typing import NamedTuple

from clausebook.extractors.offline.clauses.cues import (
    AT_LEAST,
    COMPETE,
    CONTROL,
    CONTROL_PASSES,
    CUES,
    ENDS,
    EXCLUSIVE,
    LIMIT,
)
from clausebook.extractors.offline.obligations.party_references import SIGN
from clausebook.extractors.schema import built_in_fields
from clausebook.text.patterns import with_gaps

PARTY = SIGN
PARTIES = rf"{PARTY}(?:(?:(?:, on the one hand)?,? (?:and/or|and|or|nor) (?:by )?|[、和或与及]){PARTY})*"
_WHO = f"(?P<who>{PARTIES})"
_WHOSE = rf"{_WHO}'s?"


class Way(NamedTuple):
    """One way to word a clause."""

    pattern: str
    favours: bool = False
    """Whether the party meant holds a right, so that the clause works against the others."""


class Wording(NamedTuple):
    binds: tuple[str, ...]
    """What the sentence that binds has in it, the surest first."""
    ways: tuple[Way, ...]
    """The first that means a party decides."""
    mutual_by_default: bool = False
    """Whether a sentence that names no one holds for all, as "This Agreement is not assignable" does."""


_NOT_ZH = "不得|不应|不能|不可|禁止|不准|不会|承诺不|保证不|同意不|无权"
_NO_OTHER_MODAL = r"(?:(?!\b(?:shall|will|may|covenant)\b)[^.;])"
_BAN = (
    r"\b(?:(?:shall|will|may|must|can|to) ?(?:not|never)\b|is not (?:free|allowed|permitted)"
    r"|(?<!covenant )(?<!obligation )not to\b"
    rf"|(?:shall|will|agrees?),? {_NO_OTHER_MODAL}{{0,90}}?,? not\b(?! to compete)|refrain|prohibited"
    r"|ha(?:s|ve) no right"
    r"|(?:neither(?! to )|no event|no circumstances)\b)"
    r"(?! (?:be )?(?:oblig|constitut|appl[yi]|deemed|construed|prohibit|prevent|restrict|preclud|required|limited))"
    f"|{_NOT_ZH}"
)
_BANNED = Way(_BAN)
_MUST = Way(
    r"\b(?:shall|will|must|agrees?|undertakes?|covenants?|guarantees?|commits?)\b|应|须|承诺|保证|负有"
)
_MAY = Way(r"\b(?:may|can|right to|entitled)\b|有权|可以", favours=True)
_RIVAL = rf"{COMPETE}|\b(?:rival|similar|same (?:business|field|type|kind))|竞争|竞业|同类|相同|类似|相似"
_NO_RIVALRY = rf"^(?=.*(?:{_BAN}|(?:负有|承担|遵守|履行)~竞业)).*(?:{_RIVAL})"
_END = rf"(?:{ENDS}|解除|终止)"
_ENDED_BY = (
    Way(
        rf"(?:terminated|terminable|cancell?ed|ended)\b(?:(?!{PARTY}).){{0,120}}?\bby {_WHO}(?!')",
        favours=True,
    ),
    Way(rf"(?:option|election|discretion) of {_WHO}", favours=True),
    Way(rf"\b(?:may|can|right|entitled|option|ability|permitted|free|elect\w*)\b~~{_END}", favours=True),
    Way(rf"(?:有权|可以?)~{_END}", favours=True),
)
_ASSIGN = r"(?:assign|transfer|delegat|转让|转包|转委托|转租)"
_NO_ASSIGNMENT = (
    Way(
        rf"(?:assigned|assignable|transferred|transferable|delegated)\b(?:(?!consent|approv).){{0,110}}?\bby {_WHO}"
    ),
    Way(rf"^(?:(?!{_ASSIGN}).)*?\b(?:neither|no) {_WHO}(?!')~~{_ASSIGN}"),
    Way(rf"(?:rights|obligations|duties|interests?) of {_WHO}~~(?:not|no|nor)\b~\bbe {_ASSIGN}"),
    Way(rf"{_WHOSE} (?:rights|obligations|duties)~~\bnot\b~(?:be {_ASSIGN}|assignable)"),
    Way(rf"(?:{_BAN})(?! be (?:assign|transfer))~~{_ASSIGN}"),
    Way(rf"\bnot (?:\w+, )*{_ASSIGN}"),
    Way(rf"(?:assignment|transfer)~\bby {_WHO}"),
    Way(rf"(?:consent|approval) (?:in writing )?(?:of|from) {_WHO}", favours=True),
    Way(rf"{_WHOSE} (?:\w+,? ){{0,3}}(?:consent|approval)", favours=True),
    Way(rf"经{_WHO}", favours=True),
    Way(rf"personal to {_WHO}"),
    Way(_ASSIGN),
)
_EXCEPT = r"\b(?:except(?:ing)?|excluding|other than|save|apart from|with the exception)\b"
_SAME_PHRASE = r"(?:(?!\b(?:no event|no circumstances|neither|liable|(?:shall|will) not)\b).)"
_UNLIMITED = (
    r"\b(?:unlimited|uncapped|without (?:any )?(?:limit|cap)\b(?!,? (?:to|for) )|no (?:limit|cap)\b)|无限"
    r"|不设|无上限|没有上限"
)
_OUTSIDE_THE_CAP = (
    rf"(?:{LIMIT}|foregoing|section|clause|provision)~~(?:not (?:apply|limit)|inapplicable)"
    rf"|\b(?:nothing|none of)\b~~(?:limit|exclu|restrict|appl)|(?:limits|excludes)~liabilit|不适用|不受|除~外|不在此限"
)
_IN_THE_EXCEPTION = rf"(?:{_OUTSIDE_THE_CAP}|{_EXCEPT}){_SAME_PHRASE}{{0,200}}?"
_FAULT = r"(?:breach\w*|negligence|misconduct|obligations?|infringement|payable|owed)"
_NO_FAULT = r"(?:intellectual|proprietary|confidential\b|rights|total|aggregate|maximum|entire)"
_PAYMENT = r"(?:liquidated|penalt|\bfees?\b|charge|credit|\bpay|违约金|罚金|罚款|赔偿金|解约金|滞纳金|定金)"

_WORDINGS = {
    "non_compete": Wording(
        (_NO_RIVALRY, _BAN, _RIVAL),
        (
            Way(rf"^(?:(?!{_BAN}).)*{_END}~~\b(?:if|should|event that) {_WHO}~~(?:{_RIVAL})"),
            Way(rf"(?:{_BAN})(?=.*(?:{_RIVAL}))"),
            _BANNED,
            _MUST,
        ),
    ),
    "exclusivity": Wording(
        (rf"{EXCLUSIVE}|\bsole (?:and|supplier|provider|distrib|source)|its~requirements|独家|独占|排他|唯一", _BAN),
        (
            Way(rf"\b(?:granted|appointed|licensed) by {_WHO}"),
            Way(r"\b(?:is|are|be) (?:hereby )?(?:granted|appointed|designated)\b", favours=True),
            Way(r"\b(?:grants?|appoints?|engages?|retains|designates?|licenses|gives)\b~~(?:exclusiv|\bsole)"),
            Way(r"(?:授予|授权|指定|委托|许可|聘请)~(?:独家|独占|排他|唯一)"),
            Way(
                r"\b(?:be|is|are|remain|become|have|has|act as|serve as|hold|enjoy|receive)\b"
                r"(?: \S+){0,4} (?:exclusiv(?:e|ity)|sole)\b"
                r"|(?:享有|拥有|取得|获得|为|是|作为)~(?:独家|独占|排他|唯一)",
                favours=True,
            ),
            _BANNED,
            Way(r"exclusively|\ball (?:of )?its\b|\bonly\b"),
            _MUST,
        ),
    ),
    "termination_for_convenience": Wording(
        (
            rf"{_END}~~(?:without (?:\w+ )?(?:cause|reason)|convenience|(?:any|no) reason|any time)"
            rf"|(?:without cause|any reason|any time|随时|无需理由|无理由)~{_END}"
            rf"|^(?!.*(?:\bif\b|event|breach|default|insolv|bankrupt|fail|违|逾期))"
            rf".*(?:may|right to|ability|有权|可)~{_END}",
            _END,
        ),
        (*_ENDED_BY, Way(rf"notice (?:from|by) {_WHO}", favours=True), Way(_END, favours=True)),
        mutual_by_default=True,
    ),
    "change_of_control": Wording(
        (
            rf"^(?=.*{_END}).*(?:{CONTROL}|{CONTROL_PASSES}|merge|substantially all|控制|控股|股权|合并|收购)",
            rf"^(?!.*\bmeans?\b).*(?:{CONTROL}|{CONTROL_PASSES})",
            r"control|merge|acqui|substantially all|控制|合并",
        ),
        (
            # One that may leave after its own sale loses nothing by the clause.
            Way(rf"(?P<who>{PARTY}) (?:may|shall have the right to) {_END}~~control of (?P=who)", favours=True),
            Way(rf"control of (?P<who>{PARTY})~~(?:(?P=who) may|election by (?P=who))~{_END}", favours=True),
            Way(rf"\b(?:control|ownership|management)(?: or \w+)? (?:of|over|in) {_WHO}"),
            Way(rf"{_WHO}(?:'s?)? (?:{CONTROL}|ownership|merger)"),
            Way(
                rf"{_WHO},? (?:\w+ ){{0,4}}?(?:undergo|experienc|becomes|comes to|is sold"
                r"|suffer|merg|consolidat|sells|acquired|taken over"
                rf"|ceases? to be|comes? under|controlled by|subject to a change|has a change)"
            ),
            Way(rf"\b(?:stock|shares|securities|assets|equity|power|acquisition|merger|sale|owners) (?:of|in) {_WHO}"),
            Way(rf"{_WHOSE} (?:\w+ ){{0,3}}(?:stock|shares|securities|assets|equity|directors)"),
            Way(rf"\b(?:acquires?|buys|takes over) {_WHO}"),
            Way(rf"{_WHO}的?(?:发生|出现|被|如|若)?.{{0,6}}(?:控制|控股|股权|股东|合并|分立|收购|并购)"),
            *_ENDED_BY,
            Way(rf"{_WHOSE} (?:rights|licen)~~{_END}"),
            Way(r"\b(?:consented|entitled)\b", favours=True),
            *_NO_ASSIGNMENT,
            _MUST,
        ),
    ),
    "anti_assignment": Wording(
        (rf"(?:{_BAN}|\b(?:no|nor|not)\b)~~{_ASSIGN}", rf"{_ASSIGN}~~(?:consent|approv|同意)", _ASSIGN),
        _NO_ASSIGNMENT,
        mutual_by_default=True,
    ),
    "minimum_commitment": Wording(
        (
            rf"(?:{_MUST.pattern})~~(?:{AT_LEAST}|最低|不[得应]?[低少]于)|commits to",
            rf"{AT_LEAST}|quota|target|shortfall|最低|不[得应]?[低少]于",
        ),
        (
            Way(rf"{_WHO} (?:shall |should )?(?:fails?|does not|has not|has failed)"),
            Way(rf"(?:paid|payable|purchased|ordered|met|achieved) by {_WHO}"),
            Way(rf"(?:receive|entitled to)~{AT_LEAST}", favours=True),
            Way(rf"{AT_LEAST}|最低|不[得应]?[低少]于"),
            _MUST,
            Way(_WHOSE),
            Way(rf"\b(?:for|upon|on) {_WHO}"),
        ),
    ),
    "liquidated_damages": Wording(
        (
            r"(?:\bpa(?:y|id)|entitled|liable|deduct|retain|forfeit)"
            r"~~(?:liquidated|penalt|(?:termination|cancellation) (?:fee|charge))"
            r"|违约金|罚金|滞纳金",
            r"\bpa(?:y|id)",
            _PAYMENT,
        ),
        (
            Way(rf"\b(?:requires?|demand|charge|charges) {_WHO}(?!')"),
            Way(rf"\b(?:paid|payable|owed|due) (?:by|from) {_WHO}"),
            Way(r"\b(?:shall|will|must|to)\b(?: \w+){0,3} (?:pay|owe|forfeit|credit|refund|liable|charged)\b"),
            Way(rf"有权(?:(?!要求{PARTY}).){{0,40}}?(?:要求其|收取|扣除|扣减|没收|加收|计收)", favours=True),
            Way(rf"向{_WHO}(?:一次性)?(?:支付|承担|偿付|交纳|赔付)(?=[^，；]{{0,40}}(?:金|罚款))", favours=True),
            Way(r"(?:支付|承担|偿付|交纳|缴纳|赔付|返还)(?=[^，；]{0,40}(?:金|罚款))"),
            Way(r"\b(?:entitled|deduct|retain|recover|receive|charge|withhold|keep)\b", favours=True),
            Way(rf"\b(?:paid|payable|due) to {_WHO}", favours=True),
            Way(rf"\b(?:if|should|event(?: that)?) {_WHO}(?!')"),
            Way(_PAYMENT),
        ),
    ),
    "most_favored_nation": Wording(
        (r"favou?r|\b(?:lower|lowest|better|best|higher|greater)\b|最惠|优惠|不得?[高差劣]于",),
        (
            Way(rf"\b(?:if|should|event(?: that)?),?(?: [^,]{{0,60}},)?? {_WHO}(?!')"),
            Way(rf"\b(?:charged|offered|provided|granted|given|sold) by {_WHO}"),
            Way(r"\b(?:entitled|receive|enjoy|(?:be|is) (?:given|offered|granted|treated))\b|享有|享受", favours=True),
            Way(r"\b(?:represents|warrants|offer|grants?|gives?|treat)\b|给予|提供"),
            _MUST,
            Way(rf"\b(?:to|paid by|payable by) {_WHO}", favours=True),
        ),
    ),
    "uncapped_liability": Wording(
        (_UNLIMITED, _OUTSIDE_THE_CAP, rf"{_EXCEPT}~~(?:liab|damages)|(?:liab|damages)~~{_EXCEPT}"),
        (
            Way(rf"{_WHOSE} (?:\w+ ){{0,2}}liabilit~~(?:{_UNLIMITED})"),
            Way(rf"liability of {_WHO}~~(?:{_UNLIMITED})"),
            Way(_UNLIMITED),
            Way(rf"{_IN_THE_EXCEPTION}{_WHOSE} (?!(?:\w+ ){{0,3}}?{_NO_FAULT})"),
            Way(rf"{_IN_THE_EXCEPTION}{_FAULT} (?:of|by) {_WHO}"),
            Way(rf"{_WHO}(?:因|违反|故意|的?保密|侵犯)"),
            Way(rf"{_WHOSE} (?:\w+,? ){{0,4}}liabilit"),
            Way(rf"liability of {_WHO}"),
            Way(r"\bliable\b|\b(?:limits|excludes)\b|责任|赔偿"),
        ),
        mutual_by_default=True,
    ),
    "cap_on_liability": Wording(
        (r"liab|责任|赔偿",),
        (
            Way(rf"{_WHOSE} (?:\w+,? ){{0,4}}liabilit", favours=True),
            Way(rf"liability of {_WHO}", favours=True),
            Way(r"\bliable\b|责任|赔偿", favours=True),
        ),
        mutual_by_default=True,
    ),
    "automatic_renewal": Wording((), (), mutual_by_default=True),
}  # fmt: skip

_ANY_OTHER = Wording((), (_BANNED, _MUST, _MAY))
"""Against the party that must or must not, and in favour of the one that may."""

_LESSER_BAN = rf"(?:{_BAN})(?:~(?:advertis|banner|copy|\blinks?\b)| use\b)"
_GRAVE = {
    "non_compete": rf"^(?!.*(?:{_LESSER_BAN}))(?:{_NO_RIVALRY}"
    rf"|.*(?:{_BAN})~~\b(?:engage in|carry on)~(?:business|enterprise|development|manufactur))",
    "change_of_control": r"^(?!.*(?:severance|salary|\bvest))"
    rf"(?=.*(?:{CONTROL_PASSES}|control|merge|acqui|substantially all|[控股并购]))"
    rf".*(?:\b(?:may|can|right|entitled|option|permitted)\b~~{_END}(?!ion)|\b(?:terminates?|ends)\b"
    r"|default|解除|终止|违约)",
    "liquidated_damages": r"liquidated|penalt|terminat|cancel|forfeit|违约金|罚|赔偿金|解约金|定金",
}
"""What the ordinary form lacks. It limits a territory, a use or advertising, asks for consent, or is a late fee."""

_CARVED_OUT_BY_LAW = (
    r"fraud|death|injury|negligen|wil+ful|intentional|\blaw\b|\bfees\b|failure to pay"
    "|故意|重大过失|欺诈|人身|死亡"
)
_CARVED_OUT_BY_CHOICE = (
    r"indemn|confidential|infring|intellectual|\bdata\b|privacy|warrant|\blicen"
    "|保密|知识产权|侵权|侵犯|数据|违[约反]"
)


def wording_of(field: str) -> Wording | None:
    """None for a key term, such as a date or the governing law, which takes no side."""
    is_key_term = field in built_in_fields() and field not in (*CUES, "obligations", "duties")
    return _WORDINGS.get(field, None if is_key_term else _ANY_OTHER)


def is_ordinary(field: str, sentence: str, mutual: bool) -> bool:
    """Whether a clause is the mild form of its type."""

    def has(pattern: str) -> bool:
        return with_gaps(pattern).search(sentence) is not None

    if not sentence:
        return False
    if field != "uncapped_liability":
        return field in _GRAVE and not has(_GRAVE[field])
    # It is ordinary to leave unlimited what no contract may limit, or named faults of all parties alike.
    if has(_UNLIMITED) and not has(_CARVED_OUT_BY_LAW) and not has(_CARVED_OUT_BY_CHOICE):
        return False
    if mutual:
        return True
    exceptions = with_gaps(rf"(?:{_OUTSIDE_THE_CAP}|{_EXCEPT}){_SAME_PHRASE}{{0,300}}").finditer(sentence)
    carved_out = sentence if has(f"{_UNLIMITED}|不|除") else " ".join(match[0] for match in exceptions)
    return not with_gaps(_CARVED_OUT_BY_CHOICE).search(carved_out)
