"""What a lawyer would look for in each clause type. The ranker learns how far to trust each cue.

Cues matter most for the rare types, of which the training set has only a handful. After changing one, train
the model again. Patterns are matched against lower-case text with single spaces; for `~`, see `with_gaps`.
"""

from typing import NamedTuple

NOT = r"\b(?:not|neither|no|nor|never|refrain|prohibited)\b"
WONT = r"\b(?:(?:shall|will|may|must|agrees?|undertakes?) not|neither|nor|refrain|prohibited|not to)\b"
COMPETE = r"\bcompet(?:e\b|es\b|ing|it)"
PERIOD = r"(?:\b(?:days?|months?|years?)\b|\*)"

MOST_WORDINGS = 5


class Cues(NamedTuple):
    topic: str
    """A word without which the clause is unlikely. In a heading, it names the clause."""
    wordings: tuple[str, ...]
    """The usual ways to say it, the surest first."""
    against: str
    """A sign of something else on the same topic."""
    kin: str
    """The types that tend to share a sentence with it."""


LICENSE = r"licen[cs]e"
NO_GRANT = r"\bnothing\b|\bno (?:other )?(?:rights?|licen)|\bmeans\b|\bwhereas\b"
LIMIT = r"\b(?:limitations?|exclusions?|limits?|cap)\b"
CARVED_OUT = r"(?:negligen|wil+ful|fraud|indemni|confidential|death|injury|breach|infring|section)"
JOINT = r"\b(?:joint|jointly|co-own\w*|undivided)\b"
ENDED = r"\b(?:upon|on|after|following|event of)\b~(?:terminat|expir)"
IP = r"(?:intellectual|invention|patent|copyright|improvement|work product|mark|technolog)"
AFFILIATE = r"(?:affiliate|subsidiar|\bgroup\b)"

_RIGHTS_AND_LIABILITY = {
    "ip_ownership_assignment": Cues(
        r"assign|\bown|property|for.hire|\bvest|belong",
        (
            r"(?:hereby|agrees to|shall|will)~(?:assign|transfer)s?\b~~(?:title|interest)",
            r"for.hire",
            r"(?:developed|created|conceived|work product|made)~~(?:property of|owned|belong|vest in)",
            rf"(?:hereby|agrees to|shall|will)~assigns?\b~~{IP}",
            r"(?:shall|will)~\bown\b~~(?:developed|created|conceived|result)",
        ),
        r"retain|remain|\bnothing\b|goodwill|this agreement to",
        "joint_ip_ownership",
    ),
    "joint_ip_ownership": Cues(
        JOINT,
        (
            r"joint(?:ly)?.(?:own|property|held)|(?:own|owned|held|belong)~jointly|co-own",
            rf"{JOINT}~{IP}|{IP}~{JOINT}",
            r"undivided|equal shares",
        ),
        r"severally|committee|partnership|press release|insur",
        "ip_ownership_assignment",
    ),
    "license_grant": Cues(
        rf"{LICENSE}|grant",
        (
            rf"\bgrants?\b~~{LICENSE}|\bhereby licen|\bshall have~{LICENSE}",
            r"\bgrants?\b~~\bright~to (?:use|sell|distribut|reproduce|market|display)",
            r"(?:may|right to) (?:use|display)~(?:mark|name|logo|software)",
        ),
        NO_GRANT,
        "non_transferable_license exclusivity",
    ),
    "non_transferable_license": Cues(
        r"transfer|sub-? ?licen|assign",
        (
            r"non-? ?(?:transfer|assign)",
            rf"non-? ?sub-? ?licen|(?:{NOT}|without)~sub-? ?licen",
            rf"{LICENSE}~{NOT}~(?:transfer|assign)|{NOT}~(?:transfer|assign)~{LICENSE}",
            rf"personal~{LICENSE}|{LICENSE}~personal",
        ),
        NO_GRANT,
        "license_grant anti_assignment",
    ),
    "affiliate_license_licensor": Cues(
        AFFILIATE,
        (rf"{AFFILIATE}~\bgrant", r"behalf of itself", rf"(?:owned|controlled) by~{AFFILIATE}"),
        NO_GRANT,
        "license_grant affiliate_license_licensee",
    ),
    "affiliate_license_licensee": Cues(
        AFFILIATE,
        (rf"\bgrants?\b~{AFFILIATE}~~licen", rf"sub-?licen~{AFFILIATE}", rf"\bgrants?\b~~licen~~{AFFILIATE}"),
        NO_GRANT,
        "license_grant irrevocable_or_perpetual_license",
    ),
    "unlimited_all_you_can_eat_license": Cues(
        r"unlimited|unrestricted|enterprise",
        (r"unlimited~(?:number|use|copies|licen|right|access)",),
        r"liabilit",
        "license_grant",
    ),
    "irrevocable_or_perpetual_license": Cues(
        r"perpetu|irrevocabl",
        (rf"(?:perpetual|irrevocable)~~(?:{LICENSE}|right to)", rf"{LICENSE}~~(?:perpetu|irrevocable)"),
        r"waive|attorney|jurisdiction|hereby~assigns",
        "license_grant",
    ),
    "source_code_escrow": Cues(
        r"escrow|source code|deposit",
        (r"escrow~~(?:source|software|code)|source code~~escrow", r"(?:deposit|release)~source"),
        r"reverse.engineer|decompil|funds",
        "post_termination_services",
    ),
    "post_termination_services": Cues(
        r"terminat|expir|transition|wind.(?:down|up)|sell.off",
        (
            r"(?:terminat|expir)~~(?:transition|wind.down|phase.out|orderly)|transition (?:period|services)",
            r"(?:terminat|expir)~~(?:repurchase|inventory|stocks?\b|buy)|sell.off",
            rf"{ENDED}~~(?:continue to|honor|complete|fulfil|assist|cooperat|transfer)",
            r"(?:period of|\bfor\b)~(?:days|months|years?)\b~(?:after|following|from)~(?:terminat|expir)",
            r"continue~~(?:after|following|notwithstanding)~(?:terminat|expir)",
        ),
        r"surviv|confidential information|may terminate|cease|solicit|compet",
        "audit_rights insurance",
    ),
    "audit_rights": Cues(
        r"audit|inspect|examin|\bbooks\b|\baccess\b",
        (
            r"(?:right|may|permit|allow|entitled|available|open)~~(?:audit|inspect|examin)",
            r"(?:audit|inspect|examin|access|review)~(?:books|records|facilit|premises)",
            r"business hours",
        ),
        r"audited financial|reject|defect",
        "post_termination_services",
    ),
    "uncapped_liability": Cues(
        r"liab|damages",
        (
            rf"(?:except|excluding|other than)~~{CARVED_OUT}~~(?:no event|be liable|liability)",
            rf"(?:{LIMIT}|foregoing)~~not (?:apply|limit)|none of the~{LIMIT}",
            r"nothing~~(?:limit|exclu|restrict)~(?:liab|indemni)|neither~(?:limits|excludes)",
            rf"(?:consequential|exceed)~~(?:except|other than|unless)~~{CARVED_OUT}",
            r"unlimited liab|liability~(?:unlimited|uncapped)",
        ),
        r"hold harmless|force majeure|insurance",
        "cap_on_liability",
    ),
    "cap_on_liability": Cues(
        r"liab|damages|remed",
        (
            rf"{NOT}~~(?:consequential|punitive|indirect\b)|waive~~(?:consequential|punitive)",
            r"(?:liability|liable|damages)~~(?:exceed|limited to|in excess of|greater than)",
            r"(?:sole|exclusive) (?:remed|liabil)",
            r"(?:action|claim)~~(?:brought|commenced|barred)~(?:more than|within)",
            rf"{NOT}~liable~~(?:loss|damages)",
        ),
        r"hold harmless|force majeure|insurance|contribut|injunct",
        "uncapped_liability",
    ),
    "liquidated_damages": Cues(
        r"liquidated|penalt|(?:termination|cancellation|break-?up|exit) (?:fee|charge|payment)",
        (
            r"\b(?:as|pay)\b~liquidated damages|not~a penalty",
            r"(?:termination|cancellation|exit|break-?up) (?:fee|charge|payment)",
            r"\b(?:pay|charged?)\b~penalty|penalty of",
            r"terminat~~\bpay~~(?:equal to|remaining|remainder)",
            r"liquidated damage",
        ),
        r"without~penalty|interest|indemnif|fines",
        "cap_on_liability termination_for_convenience",
    ),
    "warranty_duration": Cues(
        r"warrant|defect|guarantee|conform",
        (
            rf"warrant~~{PERIOD}~\b(?:from|after|following)|for a period of~~warrant",
            rf"warranty period|{PERIOD}~warranty",
            rf"(?:defect|conform)~~(?:within|period of)~{PERIOD}",
            rf"within~{PERIOD}~~(?:defect|conform|reject)",
        ),
        r"terminate|surviv",
        "cap_on_liability",
    ),
    "insurance": Cues(
        r"insur",
        (
            r"(?:shall|will|agrees|must)~(?:maintain|carry|obtain|procure|keep|purchase|provide)~~insurance",
            r"additional(?: named)? insured|certificates? of insurance|per occurrence",
            r"liability insurance|\binsure\b",
        ),
        r"unemployment|social security|freight|tax|health|benefits",
        "post_termination_services",
    ),
    "covenant_not_to_sue": Cues(
        r"contest|challeng|\bsue\b|attack|disput|impair|oppos|assert",
        (
            rf"{NOT}~~(?:contest|challeng|attack|disput|oppos)~~(?:validity|ownership|title|mark|patent|right)",
            rf"not to sue|{WONT}~(?:bring|institute|commence|assert|petition)~~(?:action|suit|claim|proceed)",
            rf"{WONT}~~(?:impair|adversely affect|inconsistent with)~(?:validity|ownership|title|right)",
            rf"{WONT}~~regist~~(?:mark|confusing)",
        ),
        r"arbitrat|jurisdiction|indemnif",
        "non_disparagement ip_ownership_assignment",
    ),
    "third_party_beneficiary": Cues(
        r"beneficiar",
        (
            r"\b(?:is|are|be|as|deemed) (?:an? )?(?:\w+ )?(?:intended|express|third.party)~beneficiar",
            r"(?:entitled|right) to enforce|may enforce",
            r"except~~(?:indemni|affiliate)~~(?:beneficiar|third part)",
        ),
        r"\bno (?:\w+ )?(?:third|person)|\bnothing\b|\bnot\b",
        "anti_assignment",
    ),
}


EXCLUSIVE = r"(?<!non-)(?<!non )(?<!non- )\bexclusiv(?:e|ely|ity)\b(?! (?:of|jurisd|remed|venue|propert|own))"
SOLICIT = r"\b(?:solicit|induc|entic|divert|recruit|hire|employ\b|persuad|interfer|encourag)"
SHARE = r"(?:%|percent|per cent|\*)"
CUSTOMER = r"\b(?:customer|client|supplier|subscriber|user|merchant)"
OTHERS = (
    r"\b(?:any other|another|other|third).(?:\w+ )?(?:part|person|compan|entit|custom|client|distrib|licen)"
)
CONTROL = r"change (?:of|in) (?:the )?(?:control|ownership)"
CONTROL_PASSES = (
    r"\b(?:control|ownership|majority|controlling (?:interest|stake))\b"
    r"~\b(?:passes|changes|is (?:transferred|acquired|sold))\b"
    r"|\b(?:is|be|being|been) (?:acquired|taken over|bought|purchased) by"
    r"|\b(?:comes?|falls?|passes) under (?:the )?control"
    r"|\b(?:acquires?|gains?|obtains?|takes?|assumes?) (?:\w+ ){0,3}"
    r"(?:control|controlling (?:interest|stake))(?: of| over| in|,)"
    r"|\bceases? to (?:be (?:an? )?(?:\S+ )?(?:controlled|owned|subsidiary)|(?:own|control)\b)|\bbecomes? controlled by"
    r"|\b(?:merges|consolidates|amalgamates)\b|\bsells? (?:all or )?substantially all"
    r"|(?:%|percent|per cent|majority|half)~\b(?:voting|shares|stock|equity)\b~\b(?:transferred|sold|acquired|hands)"
    r"|\b(?:acqui|transfer|sale|sells?)~(?:%|percent|per cent|majority|half)~\b(?:voting|shares|stock|equity)\b"
    r"|\bnew (?:owner|ownership|parent|controlling)|\b(?:competitor|third party|person|anyone)\b~\b"
    r"(?:buys|acquires|takes over)\b(?! (?:the )?(?:goods|products|rights))"
    r"|\bchanges? (?:of|in|to) ~(?:ownership|shareholding|control)\b"
    r"|\bif (?:the )?\w+ is (?:sold|taken over|acquired|bought)[.,]|\b(?:shares|stock|business)\b~\bchanges? hands"
    r"|\b(?:becomes?|comes? to be) (?:an? )?(?:subsidiary of|controlled by|owned by)|\bsells? its business"
    r"|\b(?:gains?|obtains?|acquires?) the (?:power|right) to (?:appoint|elect)~directors"
    r"|\b(?:merger|takeover) (?:or \w+ )?of\b~\bentitles"
    r"|\bceases? to hold~(?:%|percent|majority|half)~(?:shares|stock|voting)"
)
ENDS = (
    r"\b(?:terminat|terminable|cancel|be ended"
    r"|(?:end|rescind|withdraw from|walk away from) (?:this|the) (?:agreement|contract|lease|licen))"
)
SOLD = r"(?:merge|substantially all|acquired|acquisition|voting)"
AT_LEAST = r"(?:minimum|at least|(?:not|no) (?:less|fewer) than)"
AT_MOST = r"(?:exceed|maximum|up to|more than|excess of|limited to)"
PRICE = r"\b(?:price|pricing|fees?|rates?)"

_RESTRICTIONS_AND_TRADE = {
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


CUES = _RESTRICTIONS_AND_TRADE | _RIGHTS_AND_LIABILITY
"""In the order of the model's columns."""

FORMS = (
    r"[\"”] (?:shall )?(?:means?|ha[sv]e? the meaning)\b",
    r"\bwhereas\b",
    r"\b(?:shall|will|must|agrees?|may|hereby)\b",
    WONT,
    r"\b(?:if|in the event)\b",
    r"\b(?:except|notwithstanding|provided,? (?:however|that))",
    r"\bnothing\b",
    r"during the term",
    r"[%$*]",
)
"""Kinds of sentence (a definition, a recital, a promise, a ban), which count differently for each type."""


EXCEPT = r"\b(?:except|other than|save|provided|but)\b"

_RESTRAIN = (
    r"(?:prohibit|restrict|prevent|preclud|limit|bar\b|barred|restrain|constru|deem|interpret|appl[yi]"
    r"|oblig|requir|bound)"
)
_KEEPS_SECRETS = r"(?:breach|violat|disclos|misus|us(?:e|ing) (?:\w+ ){0,4}(?:confidential|proprietary))"
"""A permission's usual proviso bans no trade."""
_REAL_BAN = (
    rf"(?:\b(?:not|never|neither|nor)\b(?! (?:\w+,? ){{0,4}}(?:{_RESTRAIN}|{_KEEPS_SECRETS}))"
    r"|\bno event|\brefrain|\bonly\b|\bcannot\b"
    r"|(?<!not )(?<!not be )(?<!party is )(?<!party shall be )\b(?:prohibited|barred|precluded)\b"
    r"|(?<!without )(?:with|subject to|upon)~\b(?:consent|approval))"
)
_TRADE = (
    r"(?:compete|develop|sell|market|engage|work|provide|offer|buy|purchase|deal|distribute|make|appoint)"
)
_PERMISSION = (
    rf"^(?!.*{_REAL_BAN}).*(?:\b(?:free|at liberty|permitted|allowed|entitled|the right|may)\b"
    rf"(?:,? \w+){{0,6}}?,? {_TRADE}\b"
    rf"|\b(?:nothing|not|neither|no)\b~{_RESTRAIN})"
)
"""A sentence that allows a party to trade, or denies that it is restrained, and bans nothing."""

# These overrule the model where its training set has too little: NDAs, and British drafting.
DENIALS = {
    "third_party_beneficiary": rf"^(?!.*{EXCEPT}).*\b(?:no|nothing)\b~~beneficiar",
    "minimum_commitment": r"\bno minimum|\bnot~any minimum"
    rf"|^(?!.*{EXCEPT}).*\b(?:nothing|no obligation|not (?:be )?(?:oblig|requir|commit))~~\b(?:any|a) minimum",
    "liquidated_damages": r"\b(?:no|without(?: any)?) (?:liquidated damages|termination (?:fee|charge))",
    "non_compete": rf"{_PERMISSION}|^(?!.*{WONT}).*\b(?:nothing|(?<!not )free to|reserves|may already)\b~~{COMPETE}"
    rf"|\b(?:no|not under any) (?:obligation|duty) (?:not to|to refrain from)~{COMPETE}"
    rf"|\bnothing~construed as~~{WONT}~~{COMPETE}|\bis not (?:bound by|a party to|subject to)~~{COMPETE}"
    rf"|^(?!.*\b(?:engage|employ|own|solicit)\b).*\buse[d ]~(?:information|material)~~{COMPETE}",
    "exclusivity": rf"^(?!.*\bexclusive (?:right|licen|distrib))(?:{_PERMISSION})"
    rf"|^(?!.*{EXCEPT})(?:.*\b(?:is|are) not (?:an? |the )?exclusive\b|.*\b(?:nothing|no)\b~exclusivity)",
    "anti_assignment": rf"^(?!.*(?:{NOT}|{EXCEPT}|notice|notif)).*\b(?:may|free to)~assign~~(?:without~consent|freely)"
    rf"|^(?!.*(?:{NOT}|{EXCEPT})).*\bfreely (?:assign|transfer)",
    "change_of_control": rf"^(?!.*{EXCEPT}).*{CONTROL}~(?:shall|will|does) not (?:affect|give|entitle"
    r"|require|be a ground)"
    r"|\bcontrol of (?:the )?(?:defen[cs]e|goods|products|premises|site|claim)",
    "most_favored_nation": r"\b(?:no|nothing|not)\b~most.favou?red",
    "cap_on_liability": r"^(?!.*\b(?:liable|liability)\b).*\bnot\b~exclusive remed",
    "termination_for_convenience": r"terminate (?:\w+ ){0,3}(?:discussions|negotiations)"
    r"|\bnothing~confer~~(?:employ|service)"
    rf"|^(?!.*(?:{EXCEPT}|until|before|prior|during|unless|notice)).*(?:\bneither|\bnot)\b~terminat~"
    r"(?:convenience|without cause)",
}
"""Sentences that share a type's words and say something else, often the opposite."""

_MAY_END = (
    rf"(?:\b(?:may|right to|entitled to|entitles|can)\b~{ENDS}|\b(?:agreement|contract) (?:shall |will )?"
    r"(?:\w+ly )?(?:terminate|end)s?\b)"
)

TEXTBOOK = {
    "uncapped_liability": r"\b(?:nothing|neither party)\b~(?:limit|exclud)~liability~\b(?:for|under|arising)\b"
    r"|liability~(?:is|be|remains?) (?:unlimited|uncapped)|\b(?:has|have|bears?) unlimited liability"
    r"|no (?:limit|cap) (?:on|to)~liability|\bliable without (?:any )?limit\b"
    r"|(?:(?:limitations?|limits?|cap) (?:of|on) liability|liability cap)~(?:shall|will|does|do) not apply",
    "cap_on_liability": r"(?:total|aggregate|maximum|entire)~liability~~(?:not exceed|limited to|capped at)",
    "liquidated_damages": r"\b(?:pay|liable|entitled|deduct)~~(?:as|by way of) liquidated damages"
    r"|\b(?:shall|will|must) pay~(?:liquidated damages|(?:contractual )?penalty of)"
    r"|\b(?:each|every|per) (?:day|week)\b~\b(?:late|delay)~\b(?:shall|will|must) pay~[$£€]",
    "non_compete": rf"{WONT},? (?:directly or indirectly,? )?(?:to )?compete with"
    r"|\bis not (?:free|allowed|permitted) to compete",
    "change_of_control": rf"^(?!.*\b(?:means|assign|sublicen))(?=.*(?:{_MAY_END}|\bnot undergo))"
    rf"(?=.*(?:{CONTROL}|{CONTROL_PASSES}))",
    "termination_for_convenience": rf"\b(?:may|right to|can)\b~{ENDS}~(?:for (?:its )?convenience"
    r"|without cause|for any reason)"
    r"|^(?!.*(?:\bif\b|event|breach|default|cause|insolv|bankrupt|fail|renew)).*\bmay (?:terminate|end"
    r"|cancel) this (?:agreement|contract) at any time~notice",
    "minimum_commitment": r"\b(?:shall|will|must|agrees to|commits to) (?:buy|purchase|order|spend)~"
    r"(?:at least|a minimum of|(?:not|no) (?:less|fewer) than)(?!~\bdays\b)"
    r"|\bcommits to an? (?:annual|yearly|monthly|minimum) (?:spend|volume|purchase)",
    "exclusivity": r"\b(?:shall|will|must) (?:buy|purchase|obtain|source|procure)~(?:exclusively|only|solely) from"
    r"|\b(?:shall|will|must|agrees to) (?:buy|purchase|obtain|source) all (?:of )?its~requirements~from"
    rf"|{WONT} (?:buy|purchase|source)~from (?:anyone else|any other (?:supplier|source|vendor))"
    r"|\b(?:is|be)\b~['’]s (?:sole|only|exclusive) (?:source|supplier|provider) (?:of|for)"
    r"|\b(?:appoints?|shall be|will be)~\b(?:its|the|'s|’s) (?:sole and )?exclusive "
    r"(?:supplier|distributor|provider|reseller)",
    "anti_assignment": rf"(?:{WONT}|cannot|\b(?:needs|requires)~consent to)~\b(?:assign|transfer) (?:or \w+ )?"
    "this (?:agreement|contract|lease)",
    "most_favored_nation": r"most.favou?red.(?:nation|customer)"
    r"|\b(?:offers|gives|grants|charges|sells)\b~(?:lower|better|more favou?rable) (?:prices?|terms"
    rf"|rates?)~{OTHERS}~~\b(?:shall|will)\b"
    rf"|(?:prices?|terms|rates?)~\bno (?:less favou?rable|higher) than~{OTHERS}"
    rf"|{WONT} charge~more than~{OTHERS}",
    "unlimited_all_you_can_eat_license": r"(?:licen|right to)~~unlimited number of (?:users|copies|seats)",
    "non_disparagement": rf"{WONT}~\bdisparage\b",
    "third_party_beneficiary": r"(?<!no person )\b(?:is|are|shall be) (?:an? )?(?:intended|express) third.party benef",
}
"""Sentences that are of a type beyond much doubt."""

SOUGHT_BY = {
    "change_of_control": (
        "control",
        "ownership",
        "acquir",
        "merge",
        "taken over",
        "takes over",
        "voting",
        " buys ",
        " hands",
        "its business to",
        "a subsidiary of",
        " is sold",
        "to appoint",
    ),
    "termination_for_convenience": ("end this",),
    "uncapped_liability": ("unlimited", "uncapped", "liable without"),
    "exclusivity": ("anyone else", "sole source"),
    "minimum_commitment": ("commits to",),
}
"""Words of the textbook wordings that the scorer has seldom seen. Every sentence with one is tried."""

TEXTBOOK_CONFIDENCE = 0.6
