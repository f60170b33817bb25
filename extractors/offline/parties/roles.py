"""Tells a party's role ("Licensee", 承租人) from a short name for it ("Alder", 青禾)."""

import re

from clausebook.extractors.offline.places import NAMES
from clausebook.text.normalise import HAN

_IN_NO_NAME = (
    "company corporation employee employer executive consultant contractor recipient discloser disclosing "
    "receiving party parties buyer seller purchaser supplier vendor customer client provider licensor licensee "
    "distributor reseller landlord tenant lessor lessee lender borrower director officer participant "
    "counterparty associate agent sponsor manufacturer franchisee franchisor owner shareholder stockholder "
    "investor advisor adviser grantee indemnitee developer member affiliate affiliates subsidiaries service "
    "manager subcontractor guarantor grantor assignor assignee sublessor sublessee subtenant sublicensee "
    "trustee issuer mortgagor mortgagee pledgor pledgee transferor transferee"
)
ROLES = frozenset(_IN_NO_NAME.split())
"""Words that make no name by themselves."""
_ALSO_IN_NAMES = (
    "administrator agency architect artist athlete author authority bank beneficiary broker builder carrier "
    "celebrity charity charterer city college contributor controller council county creditor custodian dealer "
    "debtor depositor designee designer district engineer exporter firm foundation fund government holder "
    "hospital host importer institution insured insurer intermediary investigator maker merchant oem operator "
    "parent partner partnership payee payer principal processor producer promoter publisher representative "
    "retailer school servicer shipper subscriber subsidiary surety talent transporter trust underwriter "
    "university user wholesaler acquirer acquiror bidder advertiser caterer consignor consignee hirer organiser "
    "organizer renter"
)
_HEADS = (ROLES | set(_ALSO_IN_NAMES.split())) - {"service", "disclosing", "receiving"}
_DESCRIBE_A_ROLE = {"service", "services", "investment", "marketing", "construction", "holding", "operating"}
_LETTERED = r"party [a-j\d]|(?:first|second|third) party|the undersigned"
ROLE = rf"{_LETTERED}|(?:[a-z-]+ ){{0,2}}?(?:sub-?|co-)?(?:{'|'.join(sorted(_HEADS))})s?"
"""A role in folded text."""

STEM = "[甲乙丙丁戊己庚辛壬癸]方"
CHINESE_ROLE = (
    "(?:委托|受托|出租|承租|出卖|买受|转让|受让|出让|许可|被许可|发包|承包|分包|出借|借款|贷款|保证|担保|披露|接收|接受"
    "|采购|供货|供应|销售|购买|服务|定作|承揽|托运|承运|寄存|存货|保管|代理|经销|授权|被授权|投资|开发|供餐|购餐|债权|债务"
    "|抵押权?|出质|质权|赠与|受赠|特许|被特许|加盟|居间|中介|投保|保险|合伙|监理|设计|勘察|订购|赞助|发行)[方人商]"
    "|[买卖供需]方|(?:用人|用工|派遣|建设|施工|设计|监理|委托|受托)单位|劳动者|员工|雇[主员]|僱[主員]|客[户戶]|顾问|[业業]主|租[客户戶]|[買賣]方"
)


def is_short_name(alias: str, name: str) -> bool:
    """Whether an alias is plainly no role: a place, or a part of the name, or its initials."""
    alias, words = alias.lower().removeprefix("the ").strip(), re.findall(r"[\w-]+", name.lower())
    if not alias or is_role(alias, name, ""):
        return False
    initials = "".join(word[0] for word in words)
    return alias in NAMES or alias.split()[0] in "".join(words) or initials.startswith(alias.replace(".", ""))


def is_role(alias: str, name: str, text: str) -> bool:
    """`text` is the folded contract: a word such as "the Repairer" shows by its article that it is no name."""
    alias = alias.lower()
    if re.match(f"[{HAN}]", alias):
        return bool(
            re.fullmatch(
                rf"(?:{STEM}|{CHINESE_ROLE}|.{{1,4}}[方人商者]|公司|学校|银行)[一二三四五六七八九十\d]*",
                alias,
            )
        )
    *describing, head = alias.split()
    own = set(re.findall(r"[\w-]+", name.lower()))
    if re.fullmatch(rf"(?:{ROLE})(?: [a-j\d])?", alias):
        return own.isdisjoint(set(describing) - _DESCRIBE_A_ROLE - ROLES)
    does_something = re.search(r"\w{3}(?:or|ee|er|ant|ist)s?$", head) and head not in own
    return bool(does_something) and any(
        f"the {alias} {verb} " in text for verb in ("shall", "will", "may", "agrees")
    )
