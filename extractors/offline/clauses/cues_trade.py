"""Cues for the clauses that restrict a party or set the terms of trade."""

from clausebook.extractors.offline.clauses.patterns import COMPETE, NOT, PERIOD, WONT, Cues

EXCLUSIVE = r"(?<!non-)(?<!non )(?<!non- )\bexclusiv(?:e|ely|ity)\b(?! (?:of|jurisd|remed|venue|propert|own))"
SOLICIT = r"\b(?:solicit|induc|entic|divert|recruit|hire|employ\b|persuad|interfer|encourag)"
SHARE = r"(?:%|percent|per cent|\*)"
CUSTOMER = r"\b(?:customer|client|supplier|subscriber|user|merchant)"
OTHERS = (
    r"\b(?:any other|another|other|third).(?:\w+ )?(?:part|person|compan|entit|custom|client|distrib|licen)"
)
CONTROL = r"change (?:of|in) (?:the )?(?:control|ownership)"
SOLD = r"(?:merge|substantially all|acquired|acquisition|voting)"
AT_LEAST = r"(?:minimum|at least|(?:not|no) (?:less|fewer) than)"
AT_MOST = r"(?:exceed|maximum|up to|more than|excess of|limited to)"
PRICE = r"\b(?:price|pricing|fees?|rates?)"

CUES = {
    "most_favored_nation": Cues(
        r"favou?r|\b(?:lower|lowest|better|best|higher)\b",
        (
            r"most.favou?red",
            rf"(?:less|as|more|most) favou?rable~~(?:{OTHERS}|similar)",
            rf"\b(?:lower|lowest|better|best|higher)\b~{PRICE}~~(?:{OTHERS}|similar)",
            rf"{OTHERS}~~(?:more favou?rable|lower|better)",
        ),
        r"best efforts|first refusal|negotiat",
        "price_restrictions",
    ),
    "competitive_restriction_exception": Cues(
        rf"{COMPETE}|exclusiv|solicit|restrict",
        (
            rf"(?:notwithstanding|nothing|provided,? (?:however|that)|clarity|doubt)~~(?:{COMPETE}|{EXCLUSIVE})",
            r"(?:foregoing|restriction|exclusivity|section|nothing)~(?:prohibit|prevent|restrict|preclude)\b",
            r"(?:foregoing|restrictions?|exclusivity)~not apply",
            r"(?:less|more) than~(?:%|percent)~(?:stock|securities|shares)|passive invest",
            rf"(?:{COMPETE}|{EXCLUSIVE})~~(?:except|provided,? (?:however|that)|other than)",
        ),
        r"employee|confidential|liabil",
        "non_compete exclusivity",
    ),
    "non_compete": Cues(
        COMPETE,
        (
            rf"{WONT}~~{COMPETE}",
            r"non-?compet|not to compete",
            rf"{WONT}~(?:sell|market|distribut|solicit)~~outside~territory",
            rf"{WONT}~~(?:engage|develop|sell|market|promot|endors|operat|own)~~(?:similar|same)\b",
            rf"(?:during|term)~{WONT}~directly or indirectly",
        ),
        r"\bnothing\b|\bassign|confidential information|proprietary information|reverse.engineer",
        "exclusivity no_solicit_of_customers",
    ),
    "exclusivity": Cues(
        EXCLUSIVE,
        (
            rf"(?:grant|appoint)~~{EXCLUSIVE}",
            rf"\b(?:shall|will|is|be|as)\b~(?:{EXCLUSIVE}|\bsole\b)~(?:right|distribut|provider|supplier|sponsor)",
            rf"\ball (?:of )?its~requirements|exclusively (?:from|through|to|with)|on an? {EXCLUSIVE}",
            rf"{WONT}~(?:appoint|grant|enter into|sell|supply|provide|purchase|permit)~~{OTHERS}",
            rf"{WONT}~~{COMPETE}",
        ),
        r"non-? ?exclusive|exclusive (?:remed|jurisd|propert|own)",
        "license_grant non_compete",
    ),
    "no_solicit_of_customers": Cues(
        SOLICIT,
        (
            rf"{WONT}~~(?:solicit|divert|entic|induc|interfer)~~{CUSTOMER}",
            rf"{WONT}~(?:contact|approach|market|target|deal with)~{CUSTOMER}",
            rf"(?:solicit|divert|entic)~{CUSTOMER}",
        ),
        r"outside~territory|employees",
        "non_compete no_solicit_of_employees",
    ),
    "no_solicit_of_employees": Cues(
        SOLICIT,
        (rf"{NOT}~~{SOLICIT}~~\b(?:employ|personnel|staff)", r"(?:solicit|induc|entic|recruit)~employ"),
        r"independent contractor|discriminat",
        "no_solicit_of_customers",
    ),
    "non_disparagement": Cues(
        r"disparag|derogat|defam|tarnish|reputation|disrepute|goodwill|unfavou?rabl",
        (
            rf"{NOT}~~(?:disparag|derogatory|denigrat)",
            rf"{WONT}~~(?:defam|tarnish|disrepute|negative)",
            rf"{NOT}~~(?:harm|injur|damag|reflect|detriment|impair|jeopard)~(?:reputation|goodwill|image)",
        ),
        r"terminate|indemnif|warrants|libel",
        "covenant_not_to_sue",
    ),
    "termination_for_convenience": Cues(
        r"termina|cancel",
        (
            r"(?:termina|cancel)~~(?:without (?:\w+ ){0,2}(?:cause|reason)|convenience|(?:any|no) reason)",
            r"(?:without cause|any reason|at any time)~(?:terminate|cancel)",
            r"(?:terminate|terminable|cancel)~~(?:at any time|discretion|at will)",
            r"(?:may|right to|can|option)~(?:terminate|cancel)~~notice|terminable",
            rf"(?:terminate|cancel)~(?:upon|by|with|on)\b~{PERIOD}~notice[^,;]{{0,40}}\.$",
        ),
        r"breach|default|\bif\b|in the event|in case|insolv|bankrupt|renew|(?:for|with) cause|mutual|fail",
        "change_of_control",
    ),
    "rofr_rofo_rofn": Cues(
        r"\bfirst\b|\boption\b|refusal|negotiat",
        (
            r"first (?:right|refusal|offer|negotiat|opportunity|option)|\brof[rno]\b",
            r"option~to (?:purchase|acqui|obtain|licen|negotiat)|exclusive option",
            r"right to (?:match|negotiate)|negotiat~exclusive|exclusive~negotiat",
            r"(?:proposes|intends|desires|wishes|decides) to (?:sell|transfer|licen|grant)~~(?:offer|notif)",
        ),
        r"infring|enforce|prosecut|renew|stock option|not constitute",
        "exclusivity",
    ),
    "change_of_control": Cues(
        r"control|merge|substantially all|ownership|acqui",
        (
            rf"{CONTROL}~~(?:terminat|consent|noti)|(?:terminat|consent|noti)~~{CONTROL}",
            rf"terminate~~{SOLD}|{SOLD}~~(?:terminate|notify)",
            rf"(?:{CONTROL}|{SOLD})~~(?:deemed|considered|constitute)~(?:assignment|transfer)",
            rf"{WONT}~(?:assign|transfer)~~(?:by|including|whether)~(?:merger|change of control)",
            CONTROL,
        ),
        r"may~assign|without~consent~(?:affiliate|successor)|except~~(?:merger|successor)|bankrupt",
        "anti_assignment",
    ),
    "anti_assignment": Cues(
        r"assign|transfer",
        (
            rf"{NOT}~~(?:assign|transfer)~~(?:consent|approval)|consent~~{NOT}~assign",
            rf"{NOT}~assign~(?:this agreement|its rights)|agreement~{NOT}~assign",
            r"assignment~~\b(?:void|terminat)|terminat~~assignment",
            r"assign~~(?:consent|notice|approval)",
        ),
        r"inure|creditors|hereby assigns",
        "change_of_control non_transferable_license",
    ),
    "revenue_profit_sharing": Cues(
        r"royalt|revenue|profit|net sales|commission|\bshare",
        (
            rf"{SHARE}~\bof\b~\b(?:revenues?|profits?|sales|gross|proceeds|receipts|income|net)\b",
            r"(?:share|split|divide)~(?:revenue|profit)|(?:revenue|profit)s?~(?:share|split|divide)",
            r"\bpay~royalt|royalty (?:of|equal|rate)",
            rf"\b(?:pay|receive|entitled|retain)~~{SHARE}",
            r"shares of~stock|per (?:unit|product|order)",
        ),
        r"report|audit|lost profits|interest|late\b",
        "minimum_commitment",
    ),
    "price_restrictions": Cues(
        PRICE,
        (
            r"(?:increase|adjust)~~(?:not|no)~(?:exceed|more than)|(?:not|no)~increase~more than",
            rf"{NOT}~(?:increase|raise)~{PRICE}|{PRICE}~{NOT}~increase",
            rf"{PRICE}~(?:(?:remain|be) (?:fixed|firm)|once (?:per|a|each))",
        ),
        r"interest|liabilit",
        "most_favored_nation",
    ),
    "minimum_commitment": Cues(
        rf"{AT_LEAST}|quota|guarantee",
        (
            r"minimum~(?:purchas|order|quantit|sales|volume|royalt|commit|payment|units|annual|number)",
            rf"(?:purchase|order|sell|deliver|provide|spend|pay)~{AT_LEAST}",
            r"(?:fail|not)~(?:meet|achieve|purchase|reach)~(?:minimum|target|quota|milestone)|shortfall",
            rf"{AT_LEAST}~\b(?:per|each|every)\b~(?:month|year|quarter)|guarantee~(?:impression|minimum)",
            r"binding~forecast|forecast~binding",
        ),
        rf"insurance|notice|occurrence|not~any minimum|no minimum|{AT_LEAST}~days",
        "volume_restriction",
    ),
    "volume_restriction": Cues(
        rf"{AT_MOST}|additional",
        (
            rf"{AT_MOST}~\b(?:hours|units|users|appearances|copies|sessions|times|pages)",
            rf"{AT_MOST}~\b(?:quantit|volume|capacity|forecast|number)",
            rf"{AT_MOST}~\b(?:per|each)\b~(?:day|month|year|quarter)",
            rf"{AT_MOST}~~additional~(?:fee|charge|compensation|cost)",
        ),
        r"liabilit|insurance|interest|audit|terminat",
        "minimum_commitment",
    ),
}
