"""Finds clauses in Chinese text, by rule: the model is trained on English contracts only."""

from collections.abc import Iterator
from typing import NamedTuple

from clausebook.documents.document import Document
from clausebook.extractors.offline.clauses.english import Clause
from clausebook.extractors.offline.contract_text import HAS_HAN
from clausebook.facts import Span
from clausebook.text.numbers import HAN_ONE_TO_TEN
from clausebook.text.passages import passages
from clausebook.text.patterns import lazy, with_gaps

BY_WORDING = 0.7
UNDER_ITS_HEADING = 0.8
"""Set by judgement: unlike the English model's, these confidences are not calibrated."""


class ClauseRule(NamedTuple):
    wording: str
    """Matched within a sentence, with spaces removed. `~` stands for a few words."""
    heading: str
    unless: str = "(?!)"


NOT = "(?:不得|不应|不能|不可|禁止|不准|不会|承诺不|保证不|同意不|无权)"
LIABILITY = "(?:责任|赔偿)"
FAULT = "(?:故意|重大过失|欺诈|人身|死亡|保密|知识产权)"
RIGHTS = "(?:知识产权|著作权|版权|专利|成果)"
PENALTY = "(?:违约金|罚金|罚款|赔偿金|解约金|滞纳金|延滞金|迟延履行金)"
PERIOD = rf"(?:[\d两{HAN_ONE_TO_TEN}_＿][)）]?个?[年月日天])"

RULES = {
    "uncapped_liability": ClauseRule(
        "无限(?:连带|赔偿)?责任|责任~(?:没有|不设|无)(?:上限|限额|限制)|赔偿~不设(?:上限|限额)"
        "|不受~(?:责任限制|责任上限|赔偿限额|赔偿上限|责任限额|(?:上述|前述|前款|本条|该|此)(?:上限|限额))"
        f"|(?:责任限制|上限|限额)~不适用|(?:上述|前述|前款|本条)限制~不适用~{FAULT}"
        f"|{FAULT}~不(?:适用|受)~(?:上限|限额|责任限制)|除~{FAULT}~外~{LIABILITY}~(?:不超过|不得超过|为限)"
        f"|{LIABILITY}~(?:不超过|不得超过|为限)~{FAULT}~(?:除外|不在此限)",
        "责任",
        "不承担无限",
    ),
    "cap_on_liability": ClauseRule(
        "(?:责任(?!公司|险)|赔偿)(?:(?!违约金)[^；;]){0,40}?"
        "(?:不[得应]?超过|不高于|为上?限|(?:上限|限额|最高|最多)为|(?<!不)仅限于)"
        "|(?:间接|附带|后果性|利润)损失~不(?:承担|负|予赔偿)|不(?:承担|负责|赔偿|对)~(?:间接|附带|后果性)~损失",
        "责任",
        rf"超过[\d两{HAN_ONE_TO_TEN}]{{1,3}}个?(?:工作日|小时|日|天)|出资额为限|保险|保额",
    ),
    "non_compete": ClauseRule(
        f"{NOT}~(?:从事|经营|投资|生产|销售|代理|任职|受雇|参与|开发|提供|经销)"
        "~(?:竞争|同类(?:业务|产品)|(?:相同|类似|相似)的?(?:业务|产品))"
        f"|{NOT}~竞争(?:关系|对手|性|者|业务)|{NOT}与~竞争|(?:负有|承担|遵守|履行)~(?:竞业|不竞争)"
        "|竞业(?:限制|禁止)期限?(?:为|内)",
        "竞业|竞争",
        "不正当竞争|竞争性(?:磋商|谈判)|(?:不负|不承担|无需|无须|不受|不存在|未签[订署])~竞业"
        r"|(?:不得|不应|不能|不)(?:被?(?:视为|解释为|理解为))?(?:限制|禁止|阻止|妨碍|影响)~"
        r"(?:从事|经营|生产|销售|开发|提供)"
        f"|{NOT}(?:利用|使用|将)~(?:保密信息|商业秘密)",
    ),
    "liquidated_damages": ClauseRule(
        f"(?:支付|承担|偿付|交纳|缴纳|收取|扣除|赔付|加收|计付|计收|处以)~{PENALTY}"
        "|(?:违约金|滞纳金)(?:为|按|的?(?:数额|金额|标准)为)"
        "|双倍返还定金|定金不予(?:退还|返还)|违约~(?:没收|不予退还)~(?:保证金|押金)",
        "违约",
        "(?:无需|无须|不必|不需|不用|免于|不)(?:再|向.{2,4})?(?:支付|承担|缴纳|收取)(?:任何)?(?:违约金|滞纳金)",
    ),
    "exclusivity": ClauseRule(
        "(?<![非不])(?:独家|独占|排他)|唯一的?(?:供应商|经销商|代理|合作|服务)"
        f"|{NOT}(?:再|另行)(?:委托|授权|指定|许可)~(?:第三[方人]|其他|他人)"
        f"|{NOT}(?:向|从)(?:任何)?(?:第三方|其他|他人)~(?:采购|购买)",
        "独家|排他|独占",
        "(?:排他|独占)性?的?管辖|(?:不是|并非|不构成|不具有|不享有)~(?:独家|独占|排他)",
    ),
    "most_favored_nation": ClauseRule(
        "最惠|最优惠~(?:价格|待遇|条件)|(?:价格|条件)~不(?:得)?(?:高|差|劣)于~(?:其他|第三方)", "最惠"
    ),
    "no_solicit_of_customers": ClauseRule(f"{NOT}~(?:招揽|诱使|引诱|劝诱|抢夺)~客户", "招揽"),
    "no_solicit_of_employees": ClauseRule(
        f"{NOT}~(?:招揽|诱使|引诱|劝诱|挖|聘用|雇佣|雇用)~(?:对方|[甲乙]方|另一方)的?~(?:员工|雇员)", "招揽"
    ),
    "non_disparagement": ClauseRule(f"{NOT}~(?:诋毁|贬损|贬低|诽谤|损害~(?:声誉|商誉|名誉))", "声誉"),
    "termination_for_convenience": ClauseRule(
        "(?:随时|无需理由|无须理由|无理由)~(?:解除|终止)|提前~通知~(?:可以?|有权|即可)(?:单方)?(?:提前)?(?:解除|终止)"
        "|(?:可以?|有权)提前~通知~(?:解除|终止)",
        "解除|终止",
        f"违约|违反|逾期|不可抗力|破产|{NOT}",
    ),
    "rofr_rofo_rofn": ClauseRule("优先(?:购买|受让|承租|续租|续约|认购|谈判|合作)", "优先", "放弃|不享有"),
    "change_of_control": ClauseRule(
        "(?:控制权|控股股东|实际控制人|控股权)~(?:变更|变化|变动|改变|转移|转让|易主)|变更~(?:控股股东|实际控制人)"
        "|(?:合并|分立|被~(?:收购|并购|兼并|控制)|股权~(?:转让|变更|变动)|股东~(?:变更|变动))~~(?:通知|同意|解除|终止)",
        "控制权",
        "不影响|不得~(?:解除|终止)",
    ),
    "anti_assignment": ClauseRule(
        f"{NOT}~(?:转让|转包|转委托|转租)|(?:转让|转包|转委托|转租)~(?:须|应|需)~(?:同意|批准)",
        "转让|转包|转委托|转租",
        "保密信息|商业秘密",
    ),
    "revenue_profit_sharing": ClauseRule("(?:收入|收益|利润|销售额)~(?:分成|提成|按~比例分配)", "分成|分配"),
    "price_restrictions": ClauseRule(
        f"{NOT}~(?:涨价|提价|(?:提高|上调|调整)~(?:价格|单价|租金))|(?:涨幅|调价幅度)~不得?超过", "价格"
    ),
    "minimum_commitment": ClauseRule(
        "最低(?:采购|订购|订货|销售|购买|消费)|(?:采购|订购|订货|销售)(?:量|额|数量|金额)~不得?(?:低|少)于",
        "最低",
    ),
    "ip_ownership_assignment": ClauseRule(
        f"{RIGHTS}~(?:归|属于|转让给)~[方人]", RIGHTS, "共有|共同|各自|原有|仍归"
    ),
    "joint_ip_ownership": ClauseRule(
        f"{RIGHTS}~(?:共有|共同(?:所有|享有|拥有))|共同(?:享有|拥有)~{RIGHTS}", RIGHTS
    ),
    "license_grant": ClauseRule(
        "授予~(?:许可|使用权)|(?:许可|授权)[^，；]{1,20}使用~(?:商标|软件|专利|技术|作品|标识)",
        "许可|授权",
        "未经|不视为|不构成|[不未]授予",
    ),
    "non_transferable_license": ClauseRule(
        f"不可(?:转让|转授|[分再转]许可)~(?:许可|使用权)|{NOT}~(?:[分再转]许可|转授权)", "许可|授权"
    ),
    "irrevocable_or_perpetual_license": ClauseRule("(?:永久|不可撤销)~(?:许可|使用权)", "许可|授权"),
    "source_code_escrow": ClauseRule("源代码~(?:托管|提存)|托管~源代码", "托管"),
    "post_termination_services": ClauseRule(
        "(?:终止|解除|期满|届满)后~(?:过渡|交接|移交|回购|继续提供)", "终止|解除"
    ),
    "audit_rights": ClauseRule(
        "有权~(?:审计|(?:查阅|检查|核查|查验)~(?:账簿|账目|记录|凭证|场所))|(?:接受|配合)~方~审计",
        "审计|检查",
    ),
    "warranty_duration": ClauseRule(
        f"(?:质保|保修|质量保证|保质)期限?~{PERIOD}|{PERIOD}的?(?:免费)?(?:质保|保修)", "质保|保修|质量"
    ),
    "insurance": ClauseRule("投保|(?:购买|办理)~(?:保险|责任险|一切险)", "保险", "社会保险"),
    "covenant_not_to_sue": ClauseRule(
        f"{NOT}~(?:质疑|挑战|提出异议|无效宣告)~(?:商标|专利|知识产权)|(?:承诺不|放弃)~(?:起诉|提起诉讼)",
        "不起诉",
    ),
}


_PROSE = lazy("[。；，;,]|.{25}")
_SENTENCE_END = lazy("[。！？]")
_UNTICKED_OPTION = lazy("[☐□][^☐□☑☒■√✓，；。]*")


class Paragraph(NamedTuple):
    span: Span
    heading: str
    sentences: list[str]


def paragraphs(document: Document) -> list[Paragraph]:
    """The passages that hold Chinese. Spaces are dropped, as a PDF breaks its lines inside words."""
    found = []
    for passage in passages(document.text):
        span = Span(passage.start, passage.end)
        text = _UNTICKED_OPTION.sub("", "".join(span.of(document.text).split()))
        if HAS_HAN.search(text) and _PROSE.search(text):
            found.append(Paragraph(span, passage.heading or "", _SENTENCE_END.split(text)))
    return found


def clauses(name: str, chinese: list[Paragraph]) -> list[Clause]:
    """Best first."""
    return sorted(_matches(RULES[name], chinese), key=lambda clause: -clause.confidence)


def _matches(rule: ClauseRule, chinese: list[Paragraph]) -> Iterator[Clause]:
    wording, heading, unless = map(with_gaps, rule)
    for paragraph in chinese:
        if any(wording.search(sentence) and not unless.search(sentence) for sentence in paragraph.sentences):
            yield Clause(
                paragraph.span, UNDER_ITS_HEADING if heading.search(paragraph.heading) else BY_WORDING
            )
