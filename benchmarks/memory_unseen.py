"""Another fictional office, written by a model, with other parties, wordings, noise and some other matters.

It is only ever scored. Whoever studies its misses should move it to `memory_notes`, and write a new one.
"""

from benchmarks.memory_notes import DAYS, HOURS, LAWS, MONTHS, PEOPLE, SHARES, SUMS, Matter, Office

PARTIES = (
    ("Ashgrove Labs", "艾格医药"), ("Bellmarrow", "贝茂"), ("Corvane Systems", "科凡网络"),
    ("Dunlowe", "敦乐家居"), ("Eastwick Paper", "东维纸业"), ("Farrowby", "法睿咨询"),
    ("Glenmorrow Steel", "格林钢铁"), ("Halcyra", "和熙传媒"), ("Ivorne", "艾沃软件"),
    ("Juniper Quay", "君柏贸易"), ("Kestrelle", "凯隼"), ("Marlowick", "迈洛电气"),
)  # fmt: skip

MATTERS = (
    Matter("payment", DAYS,
        "{p} settles its invoices in {v}.|Agreed with {p}: payment in {v}.|!{p} has moved to payment terms of {v}."
        "|{p}的货款{v}内结清。|{p}账期{v}。|!{p}的付款期限延长到{v}。"
        "|How long does {p} have to pay?|{p} payment terms|{p}的账期是多少天？"),
    Matter("notice", DAYS,
        "To terminate, {p} has to give {v} notice.|{p} termination notice: {v}."
        "|!{p}'s notice period has been amended to {v}."
        "|{p}解除合同须提前{v}书面通知。|!{p}的终止通知期改成了{v}。"
        "|How far ahead must {p} give notice?|{p}终止合同要提前几天？"),
    Matter("delivery", DAYS,
        "{p} delivers within {v} of an order.|Lead time at {p} is {v}.|!{p}'s lead time has gone up to {v}."
        "|{p}下单后{v}交货。|!{p}的交货期缩短为{v}。|How long does {p} take to deliver?|{p}多久能交货？"),
    Matter("discount", SHARES,
        "{p} is entitled to a discount of {v}.|{p}: {v} discount.|!We changed {p}'s discount to {v}."
        "|给{p}的折扣是{v}。|!{p}的折扣下调至{v}。|What discount did we agree with {p}?|{p}有多少折扣？"),
    Matter("cap", SUMS,
        "Liability under the {p} agreement is limited to {v}.|{p} has a liability cap of {v}."
        "|!The amendment sets {p}'s liability cap at {v}.|{p}的赔偿责任以{v}为限。|!{p}的责任限额调整到{v}。"
        "|What is the most that {p} is liable for?|{p}的责任限额是多少？"),
    Matter("law", LAWS,
        "Our agreement with {p} is subject to {v} law.|{p} governing law is {v}."
        "|!{p} switched its governing law to {v}."
        "|与{p}的协议受{v}法律管辖。|!{p}的合同改为适用{v}法律。|Whose law applies to {p}?|{p}适用什么法律？"),
    Matter("manager", PEOPLE,
        "The account manager at {p} is {v}.|{p}'s account manager: {v}.|!{v} has taken over as account manager at {p}."
        "|{p}的客户经理是{v}。|!{p}的客户经理换成了{v}。|Who manages our account at {p}?|{p}的客户经理是哪位？"),
    Matter("breach", HOURS,
        "{p} must report a data breach within {v}.|{p}'s deadline for reporting data breaches is {v}."
        "|!{p} must now report data breaches within {v}.|{p}须在{v}内报告数据泄露。|!{p}的数据泄露报告时限改为{v}。"
        "|How soon must {p} report a data breach?|{p}发生数据泄露要多久内报告？"),
    Matter("poaching", MONTHS,
        "{p}'s non-solicitation period is {v}.|{p} may not solicit our staff for {v}."
        "|!{p}'s non-solicitation period was reduced to {v}.|{p}的禁止招揽期为{v}。|!{p}的禁止招揽期变更为{v}。"
        "|How long is the non-solicit with {p}?|{p}的禁止招揽期有多长？"),
    Matter("exclusivity", MONTHS,
        "{p} has exclusivity for {v}.|The exclusivity period for {p} is {v}.|!{p}'s exclusivity was extended to {v}."
        "|{p}的独家期为{v}。|!{p}的独家期限延长至{v}。|How long is {p} exclusive?|{p}的独家期是多久？"),
    Matter("commission", SHARES,
        "{p} earns a commission of {v}.|{p}'s commission rate is {v}.|!Commission for {p} is now {v}."
        "|{p}的佣金比例为{v}。|!{p}的佣金提高到{v}。|What commission does {p} earn?|{p}的佣金是多少？"),
)  # fmt: skip

NOISE = (
    "Thanks a lot", "Morning all!", "Will do.", "Back in five minutes", "Anyone for coffee?", "Got it, cheers",
    "辛苦了", "嗯嗯，明白", "我马上回来", "中午吃什么？",
    "{p} is visiting on Tuesday.", "Chased {p} for a signature again.", "{p} disputed invoice {n}.",
    "{p}'s last delivery was 3 days late.", "Finance wants to discuss {p}'s commission.",
    "{p} sent a notice about its office move.", "{p}上次交货晚了3天。", "{p}对发票{n}有异议。",
    "{p}想再谈谈折扣。", "已把合同扫描件发给{p}。",
)  # fmt: skip

UNSEEN = Office(PARTIES, MATTERS, NOISE)
