"""Another fictional office, written by a model, with other parties, wordings, noise and some other matters.

It is only ever scored. Whoever studies its misses must write a new one.
"""

from benchmarks.memory_notes import DAYS, HOURS, LAWS, MONTHS, PEOPLE, SHARES, SUMS, Matter, Office

PARTIES = (
    ("Northmoor Glass", "北沐玻璃"), ("Oakhallow", "欧豪"), ("Pellingford", "培林包装"),
    ("Quenby Marine", "坤碧船务"), ("Rushmere", "瑞迈"), ("Saltonby Foods", "盛同食品"),
    ("Thornwick", "桐威建设"), ("Ulverdale Print", "友达印务"), ("Varnell", "万耐科技"),
    ("Wexcombe", "伟康医药"), ("Yarrowmere", "雅若服饰"), ("Zennor Cable", "正诺线缆"),
)  # fmt: skip

MATTERS = (
    Matter("payment", DAYS,
        "{p} is on payment terms of {v}.|{p} has {v} to pay.|!{p}'s payment period was shortened to {v}."
        "|{p}收到发票后{v}内支付。|{p}的付款条件：{v}。|!{p}的账期变成{v}。"
        "|What payment terms is {p} on?|How quickly must {p} pay?|{p}要在几天内付款？"),
    Matter("notice", DAYS,
        "Notice period with {p} is {v}.|{p} may terminate on {v} notice.|!{p} must now give {v} notice."
        "|{p}提前{v}通知即可解约。|!{p}的解约通知期调整为{v}。"
        "|What notice does {p} have to give?|{p}解约的通知期是几天？"),
    Matter("warranty", MONTHS,
        "{p}'s warranty lasts {v}.|{p} gives a warranty of {v}.|!{p} extended the warranty to {v}."
        "|{p}的产品保修{v}。|!{p}的质保期现在是{v}。|What warranty does {p} give?|{p}的质保期有多久？"),
    Matter("credit", SUMS,
        "{p} has a credit limit of {v}.|Credit line for {p}: {v}.|!{p}'s credit limit has been increased to {v}."
        "|{p}的授信额度为{v}。|!{p}的信用额度降到{v}。|How much credit does {p} have?|{p}的信用额度是多少？"),
    Matter("interest", SHARES,
        "{p} charges {v} interest on late payments.|Late fee for {p} is {v}.|!{p}'s late interest is now {v}."
        "|{p}的逾期利率为{v}。|!{p}的逾期利息上调至{v}。"
        "|What interest does {p} charge if we pay late?|{p}的逾期利息是多少？"),
    Matter("law", LAWS,
        "{p}'s MSA is under {v} law.|The applicable law for {p} is {v}.|!{p} is now governed by {v} law."
        "|{p}的合同以{v}法律为准。|!{p}的管辖法律改为{v}法律。|Which law applies to {p}?|{p}的管辖法律是哪里的？"),
    Matter("signatory", PEOPLE,
        "{p}'s signatory is {v}.|{v} signs for {p}.|!The authorised signatory for {p} is now {v}."
        "|{p}的授权签字人是{v}。|!{p}的签字人变更为{v}。|Who signs for {p}?|{p}由谁签字？"),
    # These are in no table of topics.
    Matter("cure", DAYS,
        "{p} has {v} to cure a breach.|{p}'s cure period is {v}.|!{p}'s cure period changed to {v}."
        "|{p}的违约补救期为{v}。|!{p}的违约补救期改为{v}。"
        "|How long does {p} have to cure a breach?|{p}的违约补救期是多久？"),
    Matter("recovery", HOURS,
        "{p} must restore service within {v} of a disaster.|{p}'s disaster recovery time is {v}."
        "|!{p}'s disaster recovery time is now {v}.|{p}的灾难恢复时间为{v}。|!{p}的灾难恢复时间缩短到{v}。"
        "|How fast does {p} recover from a disaster?|{p}灾难恢复要多久？"),
    Matter("advance", SHARES,
        "{p} takes {v} up front.|The advance for {p} is {v}.|!The advance for {p} has been lowered to {v}."
        "|{p}的预付比例为{v}。|!{p}的预付比例提高至{v}。|How big is the advance for {p}?|{p}要预付多少？"),
    Matter("marketing", SUMS,
        "{p}'s marketing budget is {v}.|{p} must spend {v} on marketing.|!{p}'s marketing budget rose to {v}."
        "|{p}的营销预算是{v}。|!{p}的营销预算增加到{v}。|What is {p}'s marketing budget?|{p}的营销预算有多少？"),
)  # fmt: skip

NOISE = (
    "Thanks again!", "Hello everyone", "Noted.", "On my way", "Who has the stapler?", "Great, see you later",
    "好的好的", "多谢", "先这样吧", "下午几点开会？",
    "{p} has a new logo.", "Left a voicemail for {p}.", "{p} queried order {n}.",
    "{p} returned a unit under warranty last week.", "Sales would like to review {p}'s credit limit.",
    "{p} took 9 days to sign the draft.", "{p}上周退回了一批货。", "{p}的订单{n}还没发出。",
    "{p}问起了质保的事。", "{p}的法务在休假。",
)  # fmt: skip

UNSEEN = Office(PARTIES, MATTERS, NOISE)
