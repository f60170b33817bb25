"""The words that tell which term a sentence of an amendment speaks of, and that it changes something."""

from clausebook.families.wording import CHINESE_CONTRACT, CONTRACT
from clausebook.text.patterns import lazy

_VERB = (
    r"(?:amend|modif[yi]|var[yi]|chang|revis|adjust|delet|remov|replac|substitut|restat|strik|extend|renew|increas"
    r"|rais|reduc|decreas|lower|shorten|lengthen|postpon|defer|mov|push|prolong|discount|doubl|halv|updat|correct"
    r"|uplift)"
)
_PARTICIPLE = rf"(?:{_VERB}r?ed|struck|cut|reset|brought forward|added to|deducted|read as)"
_IN_OTHER_WORDS = (
    r"\b(?:rises?|goes (?:up|down)|falls|instead of|rather than|in (?:lieu|place) of|no longer|henceforth"
    r"|effect as if|shall read"
    r"|(?:shall|will|is|are) now|now reads|becomes?(?! (?:due|effective|payable|a ))|extension of)\b"
    r"|变更|修改|改为|更[改正]|调整|延[长期至后]|顺延|展期|续[签租约期展]|增加|追加|另增|调[增减高低]|减少"
    r"|[核扣][增减]|缩[短减]"
    r"|提前[至到]|推迟|[上下][调浮涨]|提高|[降增减][低至为]|删除|取消|不再"
)
CHANGES = lazy(rf"\b(?:{_VERB}(?:e|es|s|ing)?|{_PARTICIPLE}|new)\b|{_IN_OTHER_WORDS}")
"""Any word of change. Most long sentences have one."""
MAKES_A_CHANGE = lazy(
    r"(?<!may )\b(?:is|are|be|been)(?:,[^,]{1,60},| by this \w+ order"
    r"|,? (?:and|is|hereby|\w+ly|further|now|also))*,? "
    rf"{_PARTICIPLE}\b|(?:\b(?:agree[sd]? to|hereby|(?:amended|modified) (?:by|to)|elects? to|option to|shall|will|we) "
    rf"|^\W*(?:[\d.]+ |\(\w+\) )?(?:\w+\. )?){_VERB}(?:e|ed|ing)?\b"
    r"|\b(?:amends|extends|renews|replaces|increases|decreases|reduces|changes) (?:the|to|by|from)\b"
    r"|\badds\b|\bagree[sd]? (?:to|on) an? [^;]{0,40}\b(?:increase|uplift|reduction|decrease)\b"
    rf"|(?:^\W*|\bthe |\d )(?:new|revised|adjusted|amended) (?!section)|{_IN_OTHER_WORDS}"
)
DELETES = lazy(r"delet|remov|struck|strik|删[除去]|取消")
THE_CONTRACT = rf"(?:the|this|that|said|our|your|their) (?:[\w-]+ ){{0,4}}?{CONTRACT}"

_ADVERBS = (
    r"(?:,? (?:be|and|is|not|hereby|now|further|instead|therefore|then|also|\w+ly|amended|reinstated))*,?"
)
_LASTS = (
    r"(?:extended|renewed|prolonged|continued?|remain|stay|commence|begin\b|expire|ends?\b|run\b|terminate|cease"
    r"|lapse|last\b"
    r"|(?:effective|valid|in (?:force|effect)) (?:through|until|for))"
)
_TERM = (
    r"(?<!renewal )(?<!long[ -])(?<!short[ -])(?<!defined )(?<!fixed-)"
    r"\bterm\b(?! (?:loan|note|sheet|debt|facility|lender)| [\"'])"
)
_THE_END = (
    rf"{_TERM}|(?:expir\w+|maturity|termination|end|ending) date|date of expir\w+|\bduration\b"
    r"|(?:contract|lease|licen[cs]e|subscription|service|employment|commitment|initial|engagement) period"
    r"|period of performance|\bexpir(?:y|ation)(?= is| shall| of the|:)|\bmaturity(?= is| shall| of the)"
    rf"|(?:{CONTRACT}|\bit)(?: \([^)]*\))?,?(?: (?:as|which) .{{0,90}}?,)?"
    rf" (?:is|shall|will|has been|be){_ADVERBS} {_LASTS}"
    rf"|{CONTRACT} is (?:hereby )?amended (?:so as )?to {_LASTS}"
    rf"|^\W*(?:but|and) (?:shall|will){_ADVERBS} {_LASTS}"
    rf"|(?:{CONTRACT}|\bit) (?:now )?(?:expires|ends|continues|runs|remains|terminates)"
    rf"|{CONTRACT}(?: dated| of| no| between)[^;]{{0,160}}? (?:is|shall|will){_ADVERBS} {_LASTS}"
    rf"|(?:extend|renew|prolong|continu|keep)(?:s|e|ing)? (?:it\b|{THE_CONTRACT})"
    rf"|(?:extension|renewal) of {THE_CONTRACT}"
    rf"|(?:{CHINESE_CONTRACT}|租赁|服务|合作|许可|借款|贷款|经销|代理|委托|履行|授权|聘用|承包"
    r"|维护)的?(?:有效)?期[限间]?"
    r"(?![限间]?[届满内])|(?:有效|租)期(?![限间]?[届满内])|(?:到期|终止|届满|截止|结束)(?:日|时间)"
    rf"|(?:{CHINESE_CONTRACT}|》)[^,。]{{0,16}}?(?:续[签期展约]|延[长期续]|顺延|展期|继续(?:履行|有效)|到期)"
    r"|(?:^|(?<=[,、:其]))期限|续[签租]|续约期|继续(?:合作|承租)"
)
THE_WHOLE_SUM = lazy(
    r"(?:total|contract|purchase|maximum|overall|fixed|lump[ -]sum|agreement)(?: (?!amount|of|the|for)\w+){0,2}? "
    r"(?:price|sum|value|fees?|consideration|charges|compensation)\b|\bgmp\b"
    r"|(?:contract|loan|facility|commitment|not[ -]to[ -]exceed) amount|(?:total|aggregate) commitments?"
    rf"|(?:consideration|compensation|value|price) (?:payable under|of) {THE_CONTRACT}"
    rf"|(?:total|aggregate|maximum) (?:\w+ ){{1,2}}(?:payable )?(?:under|of) {THE_CONTRACT}"
    rf"|{CHINESE_CONTRACT}的?(?:含税)?总?(?:价[款格]?|金额|额)|总(?:价款?|金额|额|费用)|(?:借款|贷款)(?:金额|本金)"
    r"|(?:费|费用|价款)(?:合计|共计)"
)
"""Unlike "the aggregate amount", these words seldom mean another sum."""
_NOTICE = (
    r"notice period|period of notice|non-?renewal|(?:days?|months?|weeks?)\W{0,2} (?:\w+ ){0,3}notice"
    r"|notice (?:of|to|must|shall|require|at least|not less|no l|under|in )"
    r"|通知(?:期|时间|时限)|提前.{0,20}(?:通知|告知)|[满期]前.{0,30}(?:通知|提出)|(?:通知|提出|不续).{0,12}[满期]前"
    r"|\bnotif(?:y|ies)\b"
)
CUES = {
    field: lazy(words)
    for field, words in {
        "expiry_date": _THE_END,
        "renewal_term": r"renewal (?:term|period)s?|successive|automatic\w* (?:be )?(?:renew|exten)"
        r"|renews? automatically|每次续|自动(?:续|顺延|延)",
        "notice_period": _NOTICE,
        "contract_value": THE_WHOLE_SUM.pattern
        + r"|(?:total|aggregate|maximum|principal)(?: \w+){0,2}? (?:amount|cost)",
        "fees": r"\b(?:fees?|rent(?:al)?|salary|retainer|charges?|(?<!unit )price)\b|租金|费用|月薪|工资|价款"
        r"|(?:服务|许可|使用|管理|顾问|物业|维护)费",
        "governing_law": r"governed by|governing law|适用.{0,20}法律",
    }.items()
}
IN_PASSING = lazy(
    r"\b(?:during|throughout|within|(?:end|expiry|expiration|remainder|balance|year|month|day|portion|start) of|for"
    r"|beyond|before|prior to|after|until|% of|percent of|percentage of|payment of)"
    r" (?:the|this|its|any|each|such|that) (?:(?:initial|then|current|extended|extension|new|additional"
    r"|original)[ -])*\Z"
    r"|(?:按照?|占|根据)\Z"
)
"""What comes before a term that is only mentioned: "during the Term"."""
OTHER_MATTER = lazy(
    r"warrant|deliver|invoice|insurance|liabilit|deposit|\bcure\b|remed|breach|payment terms|exclusiv|confidential"
    r"|surviv|audit|milestone|completion|minimum|penalt|\binterest\b|late (?:fee|charge|payment)|termination fee"
    r"|(?:amendment|extension|commitment|upfront) fee|(?:payment|credit) term|attorney|expenses|\bdiscount\b"
    r"|instal+ment|breakdown|deadline"
    r"|service credit|net worth|letters? of credit|indebtedness|(?<!its )(?<!their )(?<!our )\boption\b"
    r"|质保|保修|交[货付]|付款期|保证金|押金|违约金|保密|保险|验收|工期|单价|赔偿|预付|首付|进度款|尾款|比例"
    r"|已支?付|剩余|免租"
)
IN_ALL = (
    r"bringing"
    r"|\b(?:bring(?:s|ing)?|mak(?:es|ing)|tak(?:es|ing)|result(?:s|ing) in) (?:the|a) (?:new |revised )?total"
)
"""What leads from an addition to the new whole."""
OPTIONAL = lazy(
    r"\bmay\b(?! \d)|(?:has|have|granted|given) (?:the|an|one|two) (?:\w+ )?(?:right|option)|entitled to"
    r"|\b(?:negotiate|discuss|consider)\b|有权|可以?(?:续|延|提前|解除|终止)|另行协商"
)
