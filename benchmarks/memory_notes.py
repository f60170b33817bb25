"""The wordings of simulated offices' notes and questions. A model wrote them, and every name is fictional.

The rules were developed on these. `memory_unseen` has another office, which is only ever scored.
In a wording, {p} is the party and {v} the value. One that starts with ! announces a change.
"""

from dataclasses import dataclass

PARTIES = (
    ("Quillfeather", "羽笔商贸"), ("Birchwood Tools", "桦木机械"), ("Zyxwell", "智威科技"),
    ("Harrowgate Freight", "海融物流"), ("Lumenor", "明诺电子"), ("Ostrava Mills", "奥川实业"),
    ("Penhallow", "鹏浩"), ("Redmarsh Foods", "红泽食品"), ("Starriver", "星河科技"),
    ("Tindall Energy", "廷达能源"), ("Vantresca", "万特"), ("Wrenfield", "仁丰材料"),
)  # fmt: skip

DAYS = [(f"{n} days", f"{n}天") for n in (10, 15, 20, 30, 45, 60, 75, 90, 120)]
HOURS = [(f"{n} hours", f"{n}小时") for n in (2, 4, 8, 12, 24, 48, 72)]
MONTHS = [(f"{n} months", f"{n}个月") for n in (6, 12, 18, 24, 36, 48, 60)]
SHARES = [(f"{n}%", f"{n}%") for n in (2, 3, 5, 8, 10, 12, 15)]
SUMS = [(f"${n}0,000", f"{n}万美元") for n in (5, 10, 25, 40, 50, 75, 90)]
LAWS = [("Delaware", "特拉华州"), ("Singapore", "新加坡"), ("Ontario", "安大略省"), ("New York", "纽约州"),
        ("Hong Kong", "香港"), ("Texas", "得克萨斯州")]  # fmt: skip
PEOPLE = [("Ann Roe", "罗安"), ("Bo Stone", "石波"), ("Cy Marsh", "马思"), ("Di Vance", "万迪"),
          ("Ed Kwan", "关德"), ("Flo Tan", "谭芳")]  # fmt: skip


@dataclass(frozen=True)
class Matter:
    name: str
    values: list[tuple[str, str]]
    wordings: str
    """Notes and questions, in both languages, divided by |."""


@dataclass(frozen=True)
class Office:
    parties: tuple[tuple[str, str], ...]
    matters: tuple[Matter, ...]
    noise: tuple[str, ...]


MATTERS = (
    Matter("payment", DAYS,
        "{p}'s payment terms are {v}.|{p} pays within {v} of invoice.|!{p} now pays in {v}."
        "|{p}的付款期限为{v}。|!{p}的账期改为{v}。|What are {p}'s payment terms?|How soon does {p} pay?"
        "|{p}的付款期限是多久？"
        "|Payment terms for {p}: {v}.|Invoices to {p} are due in {v}.|!{p} renegotiated payment to {v}."
        "|{p}应在{v}内付款。|!{p}的付款周期已调整为{v}。|When are {p}'s invoices due?|{p}多少天付款？"),
    Matter("notice", DAYS,
        "{p}'s notice period is {v}.|{p} requires {v} notice to terminate.|!The notice period for {p} changed to {v}."
        "|{p}的解约通知期为{v}。|!{p}的通知期延长至{v}。|What is the notice period for {p}?|与{p}解约要提前多久通知？"
        "|The {p} contract has a notice period of {v}.|{p} can cancel on {v} notice.|!{p} now needs {v} notice."
        "|{p}终止合同需提前{v}通知。|!{p}的通知期限现在是{v}。|How much notice does {p} need?|{p}的通知期是多长？"),
    Matter("discount", SHARES,
        "{p} gets a {v} discount.|The discount for {p} is {v}.|!{p}'s discount was raised to {v}.|{p}的折扣为{v}。"
        "|!{p}的折扣调整为{v}。|What discount does {p} get?|{p}的折扣是多少？"
        "|{p} has a discount of {v}.|We give {p} a {v} discount.|!New discount for {p}: {v}.|{p}享受{v}的折扣。"
        "|!{p}的折扣率变更为{v}。|How big is {p}'s discount?|给{p}多少折扣？"),
    Matter("cap", SUMS,
        "{p}'s liability cap is {v}.|{p}'s liability is capped at {v}.|!The liability cap for {p} is now {v}."
        "|{p}的责任上限为{v}。|!{p}的赔偿上限提高到{v}。|What is {p}'s liability cap?|{p}的赔偿责任上限是多少？"
        "|{p} limits its liability to {v}.|The cap on liability with {p} is {v}.|!{p}'s liability cap moved to {v}."
        "|{p}的赔偿限额是{v}。|!{p}的责任上限已改成{v}。|How much can {p} be liable for?|{p}最多赔多少？"),
    Matter("law", LAWS,
        "{p}'s governing law is {v}.|The {p} contract is governed by {v} law.|!{p}'s governing law changed to {v}."
        "|{p}的适用法律为{v}法律。|!{p}的适用法律改为{v}法律。|Which law governs the {p} contract?"
        "|{p}的合同适用哪里的法律？"
        "|Governing law for {p}: {v}.|{v} law governs the {p} agreement.|!The {p} contract is now under {v} law."
        "|{p}的合同适用{v}法律。|!{p}的准据法变更为{v}法律。|What is {p}'s governing law?|{p}的准据法是什么？"),
    Matter("contact", PEOPLE,
        "Our contact at {p} is {v}.|{p}'s contact person is {v}.|!{p}'s contact is now {v}.|{p}的联系人是{v}。"
        "|!{p}的联系人换成{v}。|Who is our contact at {p}?|{p}的联系人是谁？"
        "|{v} is our contact at {p}.|The point of contact for {p} is {v}.|!Our new contact at {p} is {v}."
        "|{p}的对接人为{v}。|!{p}的对接人改为{v}。|Whom do we contact at {p}?|{p}那边找谁对接？"),
    Matter("response", HOURS,
        "{p}'s support response time is {v}.|The support response time for {p} is {v}."
        "|!{p}'s support response time is now {v}.|{p}的支持响应时间为{v}。|!{p}的支持响应时间改为{v}。"
        "|What is {p}'s support response time?|{p}的支持响应时间是多久？"
        "|{p} answers support tickets within {v}.|Support tickets at {p} are answered in {v}."
        "|!{p} now answers support tickets in {v}.|{p}在{v}内响应工单。|!{p}的工单响应改为{v}。"
        "|How fast does {p} answer tickets?|{p}多久响应工单？"),
    Matter("retention", MONTHS,
        "{p} retains audit records for {v}.|Audit records at {p} are retained for {v}."
        "|!{p} now retains audit records for {v}.|{p}的审计记录保存{v}。|!{p}的审计记录保存改为{v}。"
        "|How long does {p} keep audit records?|{p}的审计记录保存多久？"),
    Matter("data", MONTHS,
        "{p}'s data retention period is {v}.|{p} keeps our data for {v}.|!{p}'s data retention period changed to {v}."
        "|{p}的数据保留期为{v}。|!{p}的数据保留期缩短至{v}。|How long does {p} retain data?|{p}的数据保留多久？"),
    Matter("resolution", HOURS,
        "{p} fixes critical faults within {v}.|Critical faults must be resolved by {p} in {v}."
        "|!{p} has cut the fix time for critical faults to {v}.|{p}须在{v}内修复严重故障。"
        "|!{p}的严重故障修复时限改成{v}了。"
        "|How quickly must {p} fix a critical fault?|{p}修复严重故障要多久？"),
    Matter("insurance", SUMS,
        "{p} carries {v} of insurance.|Insurance cover required of {p} is {v}.|!{p} upped its insurance cover to {v}."
        "|{p}投保金额为{v}。|!{p}的保险额度增至{v}。|How much insurance does {p} carry?|{p}买了多少保险？"),
    Matter("uplift", SHARES,
        "{p} may raise prices by {v} a year.|Annual price uplift for {p} - {v}."
        "|!{p}'s yearly price increase is {v} from now on."
        "|{p}每年可涨价{v}。|!{p}的年度涨价幅度现为{v}。|By how much can {p} raise prices?|{p}每年能涨价多少？"),
    Matter("warranty", MONTHS,
        "{p} warrants the goods for {v}.|Goods from {p} come with a warranty of {v}."
        "|!Heads up: {p} warranty is {v} these days."
        "|{p}提供{v}质保。|!{p}把质保期改到{v}了。|How long is the warranty from {p}?|{p}保修多长时间？"),
)  # fmt: skip

CHATTER = (
    "ok", "Thanks, got it!", "Let me check that file.", "Good morning, team", "Off to lunch", "sounds good",
    "好的，收到", "谢谢", "稍等，我看一下", "今天天气不错", "Is the printer working?", "会议室被占了",
)  # fmt: skip
ASIDES = (
    "{p} sent the signed copy by courier.", "{p} asked about the payment portal.", "Met {p} at the trade fair.",
    "{p} paid invoice {n} after 12 days.", "Legal is reading the liability clause of {p}'s draft.",
    "{p} mentioned a rival's discount on a call.", "{p}寄来了盖章的合同。", "{p}询问了付款流程。",
    "法务正在审阅{p}的责任条款。", "{p}下周来访。",
)  # fmt: skip

SECOND_PARTIES = (
    ("Northmoor Glass", "北沐玻璃"), ("Oakhallow", "欧豪"), ("Pellingford", "培林包装"),
    ("Quenby Marine", "坤碧船务"), ("Rushmere", "瑞迈"), ("Saltonby Foods", "盛同食品"),
    ("Thornwick", "桐威建设"), ("Ulverdale Print", "友达印务"), ("Varnell", "万耐科技"),
    ("Wexcombe", "伟康医药"), ("Yarrowmere", "雅若服饰"), ("Zennor Cable", "正诺线缆"),
)  # fmt: skip

SECOND_MATTERS = (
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

SECOND_NOISE = (
    "Thanks again!", "Hello everyone", "Noted.", "On my way", "Who has the stapler?", "Great, see you later",
    "好的好的", "多谢", "先这样吧", "下午几点开会？",
    "{p} has a new logo.", "Left a voicemail for {p}.", "{p} queried order {n}.",
    "{p} returned a unit under warranty last week.", "Sales would like to review {p}'s credit limit.",
    "{p} took 9 days to sign the draft.", "{p}上周退回了一批货。", "{p}的订单{n}还没发出。",
    "{p}问起了质保的事。", "{p}的法务在休假。",
)  # fmt: skip

# Most of these are in no table of topics, and some share a kind of value.
RARE_MATTERS = (
    Matter("payment", DAYS,
        "We bill {p} on {v} terms.|{p} must pay each invoice within {v}.|!{p}'s payment terms dropped to {v}."
        "|{p}须于开票后{v}内付清。|!{p}的付款期限放宽到{v}。|When does {p} have to pay?|{p}多久付一次款？"
        "|{p}的付款条件是什么？"),
    Matter("renewal", MONTHS,
        "{p} auto-renews for {v}.|The {p} agreement renews for {v} at a time.|!{p}'s renewal term is down to {v}."
        "|{p}的合同到期后自动续约{v}。|!{p}的续约期改为{v}。|How long does {p} renew for?|{p}续约多长时间？"),
    Matter("rebate", SHARES,
        "{p} earns a {v} rebate.|Rebate for {p} stands at {v}.|!{p}'s rebate has gone up to {v}.|{p}的返点为{v}。"
        "|!{p}的返利比例提到{v}。|What rebate does {p} earn?|{p}返几个点？"),
    Matter("owner", PEOPLE,
        "{v} looks after {p}'s customs paperwork.|{p}'s customs broker is {v}.|!{p}'s customs broker is now {v}."
        "|{p}的报关员是{v}。|!{p}的报关员换为{v}。|Who handles customs for {p}?|{p}的报关由谁负责？"),
    Matter("contact", PEOPLE,
        "{v} is the main contact for {p}.|Contact at {p}: {v}.|!{v} replaces the old contact at {p}."
        "|{p}由{v}负责对接。|!{p}的联系人变更为{v}。|Who do I talk to at {p}?|{p}应该联系谁？"),
    Matter("spares", MONTHS,
        "{p} keeps spare parts available for {v}.|{p}'s spare parts availability is {v}."
        "|!{p} now supplies spare parts for {v}.|{p}的备件供应期为{v}。|!{p}的备件供应期缩至{v}。"
        "|How long will {p} supply spare parts?|{p}的备件供应多久？"),
    Matter("shelf", MONTHS,
        "{p}'s products have a shelf life of {v}.|Shelf life at {p} is {v}.|!{p}'s shelf life is now {v}."
        "|{p}的产品保质期为{v}。|!{p}的保质期改为{v}。|What shelf life does {p} promise?|{p}的保质期多长？"),
    Matter("training", HOURS,
        "{p} provides {v} of training.|{p}'s training allowance is {v}.|!{p}'s training allowance fell to {v}."
        "|{p}提供{v}培训。|!{p}的培训时长增加到{v}。|How much training does {p} provide?|{p}培训几个小时？"),
    Matter("quote", DAYS,
        "{p}'s quotes are valid for {v}.|Quote validity for {p} is {v}.|!{p}'s quotes are now valid for {v}."
        "|{p}的报价有效期为{v}。|!{p}的报价有效期调为{v}。|How long is a quote from {p} good for?"
        "|{p}的报价几天内有效？"),
    Matter("travel", SUMS,
        "{p} may claim {v} in travel expenses.|{p}'s travel budget is {v}.|!{p}'s travel budget was cut to {v}."
        "|{p}的差旅费预算为{v}。|!{p}的差旅费预算减到{v}。|How much do we pay for {p}'s travel?|{p}的差旅费是多少？"),
    Matter("setup", SUMS,
        "{p} charges {v} for installation.|The installation fee for {p} is {v}."
        "|!{p}'s installation fee rose to {v}.|{p}的安装费为{v}。|!{p}的安装费涨到{v}。"
        "|What does {p} charge to install?|{p}安装要多少钱？"),
    Matter("fuel", SHARES,
        "{p} adds {v} for fuel.|{p}'s fuel surcharge is {v}.|!{p}'s fuel surcharge is up to {v}."
        "|{p}的燃油附加费为{v}。|!{p}的燃油附加费上涨到{v}。|What fuel surcharge does {p} add?"
        "|{p}收多少燃油附加费？"),
    Matter("venue", LAWS,
        "Disputes with {p} go to the courts of {v}.|The venue for {p} is {v}.|!{p}'s venue has moved to {v}."
        "|{p}的争议由{v}法院管辖。|!{p}的管辖法院改为{v}法院。|Where are disputes with {p} heard?"
        "|和{p}打官司去哪里？"),
)  # fmt: skip
MISHAPS = (
    "{p} cancelled a training day.", "{p} waited 2 hours for the quote.", "{p}上周迟到了2小时。",
    "{p} was fined $500 in May.", "{p}的安装工到了。",
)  # fmt: skip

TUNING = (
    Office(PARTIES, MATTERS, CHATTER + ASIDES),
    Office(SECOND_PARTIES, SECOND_MATTERS, SECOND_NOISE),
    Office(PARTIES, RARE_MATTERS, CHATTER + ASIDES + MISHAPS),
)
