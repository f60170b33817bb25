"""Cues for the clauses on intellectual property, liability and remedies."""

from clausebook.extractors.offline.clauses.patterns import NOT, PERIOD, WONT, Cues

LICENSE = r"licen[cs]e"
NO_GRANT = r"\bnothing\b|\bno (?:other )?(?:rights?|licen)|\bmeans\b|\bwhereas\b"
LIMIT = r"\b(?:limitations?|exclusions?|limits?|cap)\b"
CARVED_OUT = r"(?:negligen|wil+ful|fraud|indemni|confidential|death|injury|breach|infring|section)"
JOINT = r"\b(?:joint|jointly|co-own\w*|undivided)\b"
ENDED = r"\b(?:upon|on|after|following|event of)\b~(?:terminat|expir)"
IP = r"(?:intellectual|invention|patent|copyright|improvement|work product|mark|technolog)"
AFFILIATE = r"(?:affiliate|subsidiar|\bgroup\b)"

CUES = {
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
