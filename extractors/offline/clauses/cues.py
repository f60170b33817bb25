"""What a lawyer would look for in each clause type. The ranker learns how far to trust each kind of cue.

They matter most for the rare types, of which the training set has only a handful. Patterns are matched
against lower-case text with single spaces. `~` stands for a few words and `~~` for most of a sentence.
"""

import re
from functools import cache
from typing import NamedTuple


class Cues(NamedTuple):
    topic: str
    """A word without which the clause is unlikely. In a heading, it names the clause."""
    wording: str
    """A usual way to say it."""
    against: str
    """A sign of something else on the same topic."""
    kin: tuple[str, ...]
    """The types that tend to share a sentence with it."""


NOT = r"\b(?:not|neither|no|nor|never|refrain|prohibited)\b"
COMPETE = r"\bcompet(?:e\b|es\b|ing|it)"
EXCLUSIVE = r"(?<!non-)(?<!non )(?<!non- )\bexclusiv(?:e|ely|ity)\b(?! (?:of|jurisd|remed|venue|propert|own))"
SOLICIT = r"\b(?:solicit|induc|entic|divert|recruit|hire|employ\b|persuad|interfer|encourag)"
LICENSE = r"licen[cs]e"
GRANT = rf"\bgrant~~(?:{LICENSE}|\brights?\b)|\bhereby licen|\bshall have~{LICENSE}"
NO_GRANT = r"\bnothing\b|\bno (?:other )?(?:rights?|licen)|\bmeans\b|\bwhereas\b"
PERIOD = r"(?:\b(?:days?|months?|years?)\b|\*\*)"
LIMIT = r"\b(?:limitations?|exclusions?|limits?|cap)\b"
CARVED_OUT = r"(?:negligen|wil+ful|fraud|indemni|confidential|death|injury|breach|infring|section)"
MEANS = r"[\"”] (?:shall )?means?\b"
BOTH = r"\b(?:joint|jointly|co-own\w*|undivided)\b"

CUES = {
    "most_favored_nation": Cues(
        r"favou?r|\b(?:lower|lowest|better|best)\b",
        r"most.favou?red|(?:favou?rable|lower|lowest|better|best)~~\b(?:any|an?other|other|third)\b"
        r"~(?:customer|part(?:y|ies)|distributor|licensee|purchaser|client|person)"
        r"|(?:any other|third part)~~(?:more favou?rable|lower|better)",
        r"best efforts|first refusal",
        ("price_restrictions",),
    ),
    "competitive_restriction_exception": Cues(
        rf"{COMPETE}|exclusiv|solicit|restrict",
        r"(?:notwithstanding|nothing|provided,? (?:however|that)|except|(?:shall|will|does) not "
        rf"(?:apply|prohibit|prevent|restrict|preclude))~~(?:{COMPETE}|{EXCLUSIVE}|percent)",
        r"employee|confidential",
        ("non_compete", "exclusivity"),
    ),
    "non_compete": Cues(
        COMPETE,
        rf"{NOT}~~{COMPETE}|non-?compet|{NOT}~(?:sell|market|distribut|solicit)~~outside~territory",
        rf"\bnothing\b|{MEANS}|\bassign|confidential information",
        ("exclusivity", "no_solicit_of_customers"),
    ),
    "exclusivity": Cues(
        EXCLUSIVE,
        rf"(?:grant|appoint|shall be|shall have|purchase)~~{EXCLUSIVE}|\ball (?:of )?its~requirements"
        rf"|{NOT}~(?:appoint|grant|enter into|sell|supply)~~\b(?:any other|third part)",
        r"non-? ?exclusive|exclusive (?:remed|jurisd|propert|own)|whereas",
        ("license_grant", "non_compete"),
    ),
    "no_solicit_of_customers": Cues(
        SOLICIT,
        rf"{NOT}~~(?:solicit|divert|entic|induc|interfer)~~\b(?:customer|client|supplier|subscriber|user)",
        r"outside~territory",
        ("non_compete", "no_solicit_of_employees"),
    ),
    "no_solicit_of_employees": Cues(
        SOLICIT,
        rf"{NOT}~~{SOLICIT}~~\b(?:employ|personnel|staff)",
        r"independent contractor|discriminat",
        ("no_solicit_of_customers",),
    ),
    "non_disparagement": Cues(
        r"disparag|derogat|defam|tarnish|reputation|disrepute|goodwill|unfavou?rabl",
        rf"{NOT}"
        r"~~(?:disparag|derogatory|defamatory|tarnish|denigrat|(?:harm|injur|damag|reflect)~reputation)",
        r"terminate|indemnif|warrants",
        ("covenant_not_to_sue",),
    ),
    "termination_for_convenience": Cues(
        r"terminat|cancel",
        r"(?:terminat|cancel)~~(?:without cause|convenience|(?:any|no) reason|at any time|without reason)"
        r"|(?:without cause|any reason|at any time)~terminat|may~terminate~(?:upon|by giving|with)~notice",
        r"breach|default|\bif\b|in the event|insolv|bankrupt|renew",
        ("change_of_control",),
    ),
    "rofr_rofo_rofn": Cues(
        r"\bfirst\b|\boption\b|refusal|negotiat",
        r"first (?:right|refusal|offer|negotiat|opportunity|option)"
        r"|(?:exclusive )?option to (?:purchase|acqui)"
        r"|right to match|\brof[rno]\b",
        r"infring|enforce|prosecut|renew",
        ("exclusivity",),
    ),
    "change_of_control": Cues(
        r"control|merge|substantially all|ownership",
        r"change (?:of|in) (?:the )?(?:control|ownership)~~(?:terminat|consent|noti|assign)"
        r"|(?:terminat|consent|deemed)~~(?:change (?:of|in) (?:the )?(?:control|ownership)|merge)",
        rf"{MEANS}|may assign|without~consent~(?:affiliate|successor)",
        ("anti_assignment",),
    ),
    "anti_assignment": Cues(
        r"assign|transfer",
        rf"{NOT}~~(?:assign|transfer)~~(?:consent|approval)|consent~~{NOT}~assign|assignment~~\bvoid"
        rf"|{NOT}~assign~(?:this agreement|its rights)|agreement~{NOT}~assign",
        r"inure|creditors|hereby assigns",
        ("change_of_control", "non_transferable_license"),
    ),
    "revenue_profit_sharing": Cues(
        r"royalt|revenue|profit|net sales|commission|\bshare",
        r"(?:%|percent|\*\*)~\b(?:revenues?|profits?|net sales|gross|proceeds|receipts)"
        r"|(?:share|split)~(?:revenue|profit)|(?:revenue|profit)s?~(?:share|split)|\bpay~royalt",
        rf"{MEANS}|report|audit|lost profits",
        ("minimum_commitment",),
    ),
    "price_restrictions": Cues(
        r"\b(?:price|pricing|fees?|rates?)",
        rf"(?:increase|adjust)~~(?:not|no)~(?:exceed|more than)|{NOT}~(?:increase|raise)~(?:price|fee|rate)"
        rf"|(?:price|fee)s?~(?:{NOT}~increase|remain (?:fixed|firm))",
        r"interest|liabilit",
        ("most_favored_nation",),
    ),
    "minimum_commitment": Cues(
        r"minimum|at least|(?:not|no) (?:less|fewer) than|quota|guarantee",
        r"minimum~(?:purchas|order|quantit|sales|volume|royalt|commit|payment|units|annual|number)"
        r"|(?:purchase|order|sell|deliver|provide|spend)~(?:minimum|at least|(?:not|no) less than)",
        r"insurance|notice|occurrence",
        ("volume_restriction",),
    ),
    "volume_restriction": Cues(
        r"exceed|maximum|up to|more than|excess|additional",
        r"(?:exceed|maximum|up to|more than|excess of|limited to)~\b(?:hours|units|users|appearances|copies"
        r"|sessions|quantity|volume|capacity|forecast)",
        r"liabilit|insurance|interest|audit",
        ("minimum_commitment",),
    ),
    "ip_ownership_assignment": Cues(
        r"assign|\bown|property|for.hire|\bvest|belong",
        r"(?:hereby|agrees to|shall|will)~assigns?\b~~(?:title|interest|intellectual|invention)|for.hire"
        r"|(?:developed|created|conceived|work product)~~(?:property of|owned by|belong|vest in)",
        r"retain|remain|\bnothing\b|goodwill",
        ("joint_ip_ownership",),
    ),
    "joint_ip_ownership": Cues(
        BOTH,
        rf"{BOTH}~\b(?:own|property|interest)|\b(?:own|held)~{BOTH}|co-own",
        r"severally|committee|partnership|press release",
        ("ip_ownership_assignment",),
    ),
    "license_grant": Cues(rf"{LICENSE}|grant", GRANT, NO_GRANT, ("non_transferable_license", "exclusivity")),
    "non_transferable_license": Cues(
        r"transfer|sub-?licen|assign",
        rf"non-? ?(?:transfer|assign|sub-?licen)|(?:{NOT}|without)~sub-?licen"
        rf"|{LICENSE}~{NOT}~(?:transfer|assign)",
        NO_GRANT,
        ("license_grant", "anti_assignment"),
    ),
    "affiliate_license_licensor": Cues(
        r"affiliate|subsidiar|\bgroup\b",
        r"(?:affiliates|subsidiaries|group)~\bgrant|behalf of itself",
        NO_GRANT,
        ("license_grant", "affiliate_license_licensee"),
    ),
    "affiliate_license_licensee": Cues(
        r"affiliate|subsidiar|\bgroup\b",
        r"\bgrant~(?:affiliates|subsidiaries|group)~~licen|sub-?licen~(?:affiliate|subsidiar)",
        NO_GRANT,
        ("license_grant", "irrevocable_or_perpetual_license"),
    ),
    "unlimited_all_you_can_eat_license": Cues(
        r"unlimited|unrestricted|enterprise",
        r"unlimited~(?:number|use|copies|licen|right|access)",
        r"liabilit",
        ("license_grant",),
    ),
    "irrevocable_or_perpetual_license": Cues(
        r"perpetu|irrevocabl",
        rf"(?:perpetual|irrevocable)~~(?:{LICENSE}|right to)|{LICENSE}~~(?:perpetu|irrevocable)",
        r"waive|attorney|jurisdiction|hereby~assigns",
        ("license_grant",),
    ),
    "source_code_escrow": Cues(
        r"escrow|source code|deposit",
        r"escrow~~(?:source|software|code)|source code~~(?:escrow|deposit|release)"
        r"|(?:deposit|release)~source",
        r"reverse.engineer|decompil|funds",
        ("post_termination_services",),
    ),
    "post_termination_services": Cues(
        r"terminat|expir|transition|wind.(?:down|up)|sell.off",
        r"(?:terminat|expir)~~(?:transition|wind.down|sell.off|continue to|repurchase|inventory|period of)"
        r"|(?:continue|transition|period of)~~(?:after|following)~(?:terminat|expir)",
        r"surviv|confidential information|may terminate",
        ("audit_rights", "insurance"),
    ),
    "audit_rights": Cues(
        r"audit|inspect|examin|\bbooks\b|\baccess\b",
        r"(?:right|may|permit|allow|entitled|available|open)~~(?:audit|inspect|examin)"
        r"|(?:audit|inspect|examin|access)~(?:books|records|facilit|premises)",
        r"audited financial|reject|defect",
        ("post_termination_services",),
    ),
    "uncapped_liability": Cues(
        r"liab|damages",
        rf"(?:except|excluding|other than)~~{CARVED_OUT}~~(?:no event|liable|liability)"
        rf"|(?:{LIMIT}|foregoing)~~not (?:apply|limit)|nothing~~(?:limit|exclu)~liab|unlimited liab"
        rf"|(?:consequential|exceed)~~(?:except|other than|unless)~~{CARVED_OUT}|liability~unlimited",
        r"hold harmless|force majeure|insurance",
        ("cap_on_liability",),
    ),
    "cap_on_liability": Cues(
        r"liab|damages|remed",
        rf"{NOT}~~(?:consequential|punitive|indirect)|liability~~(?:exceed|limited to)"
        r"|(?:sole|exclusive) remed"
        rf"|{NOT}~(?:action|claim)~~(?:brought|commenced)~more than",
        r"hold harmless|force majeure|insurance",
        ("uncapped_liability",),
    ),
    "liquidated_damages": Cues(
        r"liquidated|penalt|(?:termination|cancellation|break-?up) (?:fee|charge|payment)",
        r"liquidated damages|(?:termination|cancellation) (?:fee|charge|payment)|\bpay~penalty"
        r"|terminat~~\bpay~(?:equal to|remaining|remainder)",
        r"without~penalty|interest|indemnif|fines",
        ("cap_on_liability", "termination_for_convenience"),
    ),
    "warranty_duration": Cues(
        r"warrant|defect|guarantee|conform",
        rf"warrant~~{PERIOD}~\b(?:from|after|following)|warranty period|{PERIOD}~warranty|defect"
        rf"~~within~{PERIOD}",
        r"terminate|surviv",
        ("cap_on_liability",),
    ),
    "insurance": Cues(
        r"insur",
        r"(?:maintain|carry|obtain|procure|keep|purchase)~~insurance|additional(?: named)? insured",
        r"unemployment|social security|freight|tax",
        ("post_termination_services",),
    ),
    "covenant_not_to_sue": Cues(
        r"contest|challeng|\bsue\b|attack|disput|impair|oppos|assert",
        rf"{NOT}~~(?:contest|challeng|attack|disput|impair|oppos)"
        r"~~(?:validity|ownership|title|mark|patent|right)"
        rf"|not to sue|{NOT}~(?:bring|institute|commence|assert)~(?:action|suit|claim|proceeding)",
        r"arbitrat|jurisdiction|indemnif",
        ("non_disparagement", "ip_ownership_assignment"),
    ),
    "third_party_beneficiary": Cues(
        r"beneficiar",
        r"\b(?:is|are|be|as|deemed)\b~(?:intended|express|third.party)~beneficiar",
        r"\bno (?:\w+ )?third|\bnothing\b|\bnot\b",
        ("anti_assignment",),
    ),
}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern.replace("~~", ".{0,250}?").replace("~", ".{0,60}?"))
