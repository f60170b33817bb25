"""A fictional office with its own parties, wordings and noise, by the model that also wrote the rules.

It is only ever scored. Whoever studies its misses must write a new one.
"""

from benchmarks.memory_notes import DAYS, HOURS, LAWS, MONTHS, PEOPLE, SHARES, SUMS, Matter, Office

PARTIES = (
    ("Ashgrove Paper", "雅格纸业"), ("Brindlecote", "博林达"), ("Corvane Optics", "科凡光学"),
    ("Dunmarrow", "敦茂"), ("Elsworth Dairy", "艾沃乳业"), ("Fennimore Labs", "芬默生物"),
    ("Galdwick", "高维重工"), ("Hollinshaw Steel", "浩林钢铁"), ("Inverlane", "英澜传媒"),
    ("Jessamy Textiles", "捷森纺织"), ("Kestrow", "凯卓软件"), ("Larkmead Pumps", "朗美泵业"),
)  # fmt: skip

MATTERS = (
    Matter("payment", DAYS,
        "{p} settles invoices in {v}.|Agreed payment term with {p} is {v}.|!{p} has moved to paying in {v}."
        "|{p}的货款在{v}内结清。|{p}的账期是{v}。|!跟{p}谈好了，付款期延到{v}。"
        "|How long does {p} get to pay an invoice?|What's the payment term for {p}?|{p}的账期有几天？"),
    Matter("notice", DAYS,
        "Ending the {p} contract takes {v} notice.|Termination notice for {p}: {v}.|!{p}'s notice period went to {v}."
        "|{p}解除合同须提前{v}书面通知。|!{p}的终止通知期缩短为{v}。"
        "|How much notice to terminate {p}?|终止{p}的合同要提前几天？"),
    Matter("cap", SUMS,
        "{p} is liable for at most {v}.|Limit of liability for {p}: {v}.|!{p} agreed to a new liability cap of {v}."
        "|{p}的赔偿责任以{v}为限。|!{p}的责任限额上调到{v}。"
        "|What is the most {p} is liable for?|{p}的责任限额是多少？"),
    Matter("delivery", DAYS,
        "{p} delivers within {v} of an order.|Lead time at {p} is {v}.|!{p}'s delivery time is now {v}."
        "|{p}下单后{v}内交货。|!{p}的交货期改成{v}。|How long does {p} take to deliver?|{p}的交期是几天？"),
    Matter("discount", SHARES,
        "{p} buys at {v} off list.|{p}'s agreed discount is {v}.|!We cut {p}'s discount to {v}."
        "|给{p}的优惠是{v}。|!{p}的折扣降为{v}。|What discount have we agreed with {p}?|{p}有多少折扣？"),
    Matter("law", LAWS,
        "The {p} deal is subject to {v} law.|Choice of law for {p}: {v}.|!{p} switched its governing law to {v}."
        "|与{p}的协议受{v}法律管辖。|!{p}的合同改用{v}法律。|What law is the {p} deal under?|{p}的协议适用什么法律？"),
    Matter("manager", PEOPLE,
        "{p}'s account manager is {v}.|{v} manages the {p} account.|!{v} has taken over as account manager for {p}."
        "|{p}的客户经理是{v}。|!{p}的客户经理换成了{v}。|Who manages the {p} account?|{p}的客户经理是哪位？"),
    # These are in no table of topics, and must stay out of it.
    Matter("samples", MONTHS,
        "{p} stores batch samples for {v}.|{p}'s sample storage period is {v}.|!{p} now stores batch samples for {v}."
        "|{p}的留样期为{v}。|!{p}的留样期延长到{v}。|How long does {p} store samples?|{p}留样多长时间？"),
    Matter("unloading", HOURS,
        "{p} allows {v} to unload a truck.|{p}'s free unloading time is {v}."
        "|!Free unloading time at {p} is down to {v}."
        "|{p}的免费卸货时间为{v}。|!{p}的免费卸货时间调整为{v}。"
        "|How long do we have to unload at {p}?|{p}卸货可以用几个小时？"),
    Matter("scrap", SHARES,
        "{p} may scrap up to {v} of our material.|The scrap allowance for {p} is {v}."
        "|!{p}'s scrap allowance was tightened to {v}.|{p}的允许损耗率为{v}。|!{p}的损耗率改为{v}。"
        "|What scrap allowance does {p} have?|{p}允许多少损耗？"),
    Matter("tooling", SUMS,
        "{p}'s tooling contribution is {v}.|{p} puts {v} towards tooling.|!{p}'s tooling contribution went up to {v}."
        "|{p}承担的模具费为{v}。|!{p}的模具费增加至{v}。|How much does {p} put into tooling?|{p}出多少模具费？"),
)  # fmt: skip

NOISE = (
    "Cheers!", "Morning all", "Will do.", "Back in five", "Anyone seen my badge?", "Perfect, talk tomorrow",
    "嗯嗯", "辛苦了", "回头再说", "中午吃什么？",
    "{p} is moving offices.", "Sent {p} a holiday card.", "{p} disputed delivery note {n}.",
    "{p} delivered 3 days late in March.", "Finance wants to talk about {p}'s discount.",
    "{p} spent 5 hours on site yesterday.", "{p}昨天寄来了样品。", "{p}的发票{n}开错了。",
    "{p}想聊聊账期的问题。", "{p}的客户经理在出差。",
)  # fmt: skip

UNSEEN = Office(PARTIES, MATTERS, NOISE)
