"""Who is bound by a Chinese sentence. Sentences arrive masked: see `Sides.mask`.

Chinese leaves out a subject that it has already given, so the subject is carried from comma to comma.
"""

import re

from clausebook.extractors.offline.obligations.party_references import SIGN, Binding
from clausebook.text.patterns import lazy

_SEGMENT = lazy(r"(?:[^,;:。]|(?<=\d)[,:](?=\d))+")
_FORBIDS = (
    r"不得|不准|不应(?!由|当由|承担|被视|视为)|禁止(?![的性生])|严禁|无权"
    r"|不可(?![抗分归撤预避])|(?:承诺|保证|同意)不"
)
_REQUIRES = (
    r"(?<![相对供响适反效回答不])应(?![用急聘收诉]|付[款的未]|[有得尽]的|当?(?:视为|认为|被|适用|承担的))"
    rf"|(?<![无毋不])须(?!知)|(?<![无不所按供])需(?![求方]|要?的)|务必|(?<={SIGN})要(?![求约])|有(?:义务|责任)|(?<!不)负责(?![人的])"
    r"|承诺(?![函书的])|(?<!质量)保证(?![金期人书])|确保|负有|(?<![不未])(?:自行)?承担(?!的)"
)
_MODAL = lazy(f"(?P<forbids>{_FORBIDS})|{_REQUIRES}")
_RIGHT = lazy(r"有权|享有|拥有|可以|(?<![不许认])可(?![能用靠行抗])|不承担|不负|无需|无须|免除")
_ACTS = lazy(
    r"支付|付清|缴纳|交纳|完成|提供|提交|交付|开具|返还|退还|归还|赔偿|通知|报告|移交|配合|遵守|保守"
)
_CONDITION = lazy(r"^(?:如|若|因|由于|倘|一旦|除|未经|经|当|为)|(?:的|后|时|前|之一|情况下)$")
_OPENER = r"(?:如果?|若|但是?|且|并且?|则|否则|同时|另外|此外|其中|因|由于|当)?"
_SUBJECT = lazy(
    rf"(?:^{_OPENER}|(?<=[内前后时间日起的]))(?P<side>{SIGN})(?P<second>[和与及、]{SIGN})?(?!(?:书面)?(?:同意|通知|要求)后|所在)"
)
_AGENT = lazy(
    rf"(?<!不)(?<!不应)由(?P<side>{SIGN})(?:自行|全部|全额|另行|共同|各自|按[月季年期]|一次性?|分期|免费)?"
    "(?:承担|负责|负担|支付|缴纳|赔偿|提供|办理|安装|维修|保管|运输|送至|运至|完成|投保)(?![的部])"
)
_NOT_A_DUTY = lazy(r"协商(?:解决|确定)|(?:仲裁|诉讼|起诉)$|一式.{1,3}份|其他(?:权利)?义务|的情形$")
_HEADING = lazy(
    rf"(?P<side>{SIGN})的?(?:主要|基本)?(?:(?:权利|责任)[和与及、]?)?(?:义务|责任|职责|承诺|(?:服务|工作)(?:内容|要求|范围))"
    "(?:[和与及、]?(?:权利|责任|保证))?"
    r"(?:如下|包括|为)?:?$"
)
_TOLD = lazy(
    rf"(?P<forbids>禁止|严禁)?(?P<side>{SIGN})(?(forbids)(?:从事|实施|有)|(?:按照?|完成|提供|履行))(?:下列|以下|如下)[^,;]{{0,14}}:"
)
_GUIDANCE = lazy(r"^ *(?:使用|填写|签约)? *(?:说 *明|须 *知|特别提示) *$", re.MULTILINE)
_PARTY_LABEL = lazy(r"^.{0,12}甲 *方.{0,10}[:：]", re.MULTILINE)
_COVER = 1000
_OPEN_ENDED = lazy(r"(?:[^,;]{0,12}(?:下列|以下|如下)[^,;]{0,14}|当|做到)?:$")


def body_start(text: str) -> int:
    """Where the contract begins, after the notes on how to use it that open a government model form."""
    notes = _GUIDANCE.search(text, 0, _COVER)
    parties = notes and _PARTY_LABEL.search(text, notes.end(), notes.end() + 4 * _COVER)
    return parties.start() if parties else 0


def bindings(sentence: str, subject: str | None = None) -> list[Binding]:
    """Every duty and prohibition in a sentence, on any side, in order."""
    found: list[Binding] = []
    if "是指" in sentence:
        return found
    for segment in _SEGMENT.finditer(sentence):
        words = "".join(segment[0].split())
        modal = _MODAL.search(words)
        named = _SUBJECT.search(words[: modal.start() + 1] if modal else words)
        if named and (modal or named.start() == 0):
            subject = named["side"] + (named["second"] or "")[1:]
        right = _RIGHT.search(words)
        if right and (not modal or right.start() < modal.start()):
            continue
        if _NOT_A_DUTY.search(words) or words.endswith("的"):
            continue
        if agent := _AGENT.search(words):
            found.append(Binding(agent["side"], False, segment.start()))
        elif modal and (subject or not words.startswith(("为", "本合同", "本协议"))):
            if not (words.startswith("为") and not named):
                found.append(Binding(subject, bool(modal["forbids"]), segment.start(), implied=not subject))
        elif subject and not _RIGHT.search(sentence) and _states_an_act(words, bool(named)):
            found.append(Binding(subject, False, segment.start(), implied=True))
    return found


def lead_in(words: str) -> Binding | None:
    """The side that "乙方不得有下列行为：" or the heading "乙方的义务" binds by each item that follows."""
    packed = "".join(words.split())
    if heading := _HEADING.search(packed[-30:]):
        return Binding(heading["side"], False, 0, implied=True) if len(packed) < 40 else None
    if told := _TOLD.fullmatch(packed):
        return Binding(told["side"], bool(told["forbids"]))
    modals = list(_MODAL.finditer(packed))
    if modals and _OPEN_ENDED.match(packed, modals[-1].end()) and (found := bindings(words)):
        return found[-1]
    return None


def under(lead: Binding, words: str, item: str, opens_item: bool) -> list[Binding]:
    """The bindings of a sentence in a list. Without a subject of its own, it has the lead-in's."""
    own = bindings(item, lead.side)
    packed = "".join(item.split())
    if lead.forbids and opens_item:
        return [Binding(lead.side, True, 0)]
    other_subject = any(each["side"] not in (lead.side or "") for each in _SUBJECT.finditer(packed[:4]))
    if own or not opens_item or other_subject or _RIGHT.search(packed) or _NOT_A_DUTY.search(packed):
        return own
    # Under "rights and duties", an item with no modal may be either.
    if "权利" in words and re.search("权利|要求|收取|获得|取得|监督|检查", packed[:20]):
        return []
    return [Binding(lead.side, False, 0, implied="权利" in words)]


def _states_an_act(words: str, named: bool) -> bool:
    """ "乙方每月向甲方提交报告" binds without a modal."""
    if _CONDITION.search(words) or not _ACTS.search(words):
        return False
    return words.startswith(("向", "按", "将", "于", "每月", "每季", "每年")) or (
        named and not re.search("未|逾期|拒绝|不|违反|委托(?!费|报酬)|已(?!经?完成)", words)
    )
