"""The evidence that a date is the day on which a contract starts, or ends."""

from clausebook.extractors.offline.terms.layout import INSTRUMENT
from clausebook.extractors.offline.terms.length_cues import (
    CHINESE_OTHER_PERIOD,
    CHINESE_TERM,
    CONTRACT_RUNS,
    NAMED_TERM,
    TERM_IS,
    THIS,
)
from clausebook.extractors.offline.terms.ranking import Cue, Rules

_ON = (
    r"(?: for (?:all|reference)(?: purposes)?(?: only)?)?[ ,:]*"
    r"(?:(?:as )?(?:of|on|from|at|upon|with effect from|as)[ :]+)?(?:this )?(?:the )?_*"
)
_START_NAME = r"(?:effective|commencement|start) date"
_BEGINS = r"(?:commenc|begin|start)(?:e|es|s|n?ing)?"
_UNTIL = (
    r"(?:until|till|through(?: and including)?|thru|to(?: and including)?"
    r"|(?:expir|terminat|end|conclud)(?:e|es|s|ing)?)"
)
_AT_HOUR = r"(?: automatically)?(?: at (?:midnight|noon|\d|the (?:close|end))[^,;]{0,40})?"
_CHINESE_UNTIL = r"(?:[至到—~]|截止|日 ?-+) ?"

START = Rules(
    topic="",
    english=(
        Cue("named the effective date", 5, just_after=r"[ ,.]*\([^()]{0,40}effective date"),
        Cue("named the start", 3, just_after=r"[ ,.]*\([^()]{0,40}(?:commencement|start) date"),
        Cue(
            "the effective date is",
            6,
            just_before=rf'(?<!after the )(?<!from the ){_START_NAME}"?\)?(?: of {THIS})?[ :|]*'
            rf"(?:(?:shall|will) (?:be|mean)|is|means)?{_ON}",
        ),
        Cue(
            "takes effect",
            2.5,
            just_before=rf"(?:effective|(?:takes?|into?) (?:effect|force)|with effect){_ON}",
        ),
        Cue(
            "this contract takes effect",
            4.5,
            before=rf"(?:{THIS}[^.;]{{0,70}}|{THIS}[^.;]*\b(?:is|be|becomes?) )(?:effective|effect|into force){_ON}$",
        ),
        Cue(
            "the term begins",
            7,
            just_before=rf"(?:{_BEGINS}|from){_ON}",
            before=(
                rf"(?:{TERM_IS}|{THIS} (?:(?:shall|will) (?:be|comm|beg|start|run|rem|cont|take)|runs|is "
                rf"(?:for|valid)|(?={_BEGINS}))|^term)[^;]{{0,110}}$"
            ),
        ),
        Cue(
            "made on",
            2,
            just_before=rf"(?:dated?|made|entered(?: into)?|executed|signed|as of){_ON}",
            unless_mark="signature",
        ),
        Cue("the term, labelled", 6, just_before=r"\bterm[ :|]+", just_after=r" (?:to|through|until|-) "),
        Cue("dated at the head", -1, just_before="dated?[ :]*", mark="head"),
        Cue(
            "this contract is made",
            1.2,
            before=rf'\bthis [^.]{{0,120}}{INSTRUMENT}|"{INSTRUMENT}"',
            mark="opening",
        ),
        Cue("in the preamble", 2.5, mark="preamble"),
        Cue("at the head", 3.5, mark="head"),
        Cue("beside a signature", 1.5, mark="signature"),
        Cue("the last signature", 2, mark="last signature"),
        Cue("the contract points to it", 2, mark="pointed to"),
        Cue(
            "another document's date",
            -5,
            just_before=rf"(?:\bthe|(?<!this is )\ban?|certain|\bits|\byour|\bour) (?:(?!this )[^()]){{0,70}}"
            rf"(?:{INSTRUMENT}|plan|note)s?,? (?:\([^()]*\),? )?"
            rf"(?:(?:dated|effective|entered into|made|executed){_ON})",
        ),
        Cue("in a recital", -2.5, before=r"\bwhereas\b|reference is made|that certain|previously"),
        Cue("a blank in an exhibit", -3.5, mark="exhibit"),
        Cue(
            "said of an older contract", -5, just_before=rf"{INSTRUMENT}.{{0,30}} with an effective date of "
        ),
        Cue(
            "some other day",
            -2,
            just_after=r' ?\((?:the )?"(?!effective|commencement|start|execution|agreement)\w+ date',
        ),
        Cue(
            "an ending",
            -7,
            just_before=rf"\b(?:{_UNTIL}|before|after|later than|since|(?:expir\w+|end|termination) date){_ON}",
        ),
        Cue(
            "a filing's date", -6, just_before=r"(?:source: .{0,80}|filed |revised:? |updated:? |version:? )"
        ),
        Cue("a blank", -1, mark="blank"),
    ),
    chinese=(
        Cue("takes effect", 9, just_after=r" ?(?:起|开始)?(?:正式)?生效|[^,。]{0,3}\([^()]{0,8}生效日"),
        Cue("the effective date is", 9, just_before=r'生效(?:日期?|时间)"?[为是:| ]*'),
        Cue("the term begins", 6, before=CHINESE_TERM, just_after=r" ?(?:起|开始|始|至|到|[—~-])"),
        Cue(
            "signed on",
            4,
            just_before=r"(?:签订|签署|签约|订立)(?:日期|时间|于)?[为:| ]*",
            unless_mark="signature",
        ),
        Cue("made on", 4, just_after=r"[^,。]{0,16}(?:签订|签署|订立)", before="本(?:合[同约]|协议)"),
        Cue("beside a signature", 1.5, mark="signature"),
        Cue("the last signature", 1.6, mark="last signature"),
        Cue("the contract points to it", 3.9, mark="pointed to"),
        Cue("another period", -5, just_before=CHINESE_OTHER_PERIOD),
        Cue("another document's date", -5, just_after=r"(?:签订|签署)[的了]"),
        Cue("an ending", -7, just_before=_CHINESE_UNTIL),
    ),
)
END = Rules(
    topic=r"term|expir|\bend|until|through|period|期|止",
    english=(
        Cue("until", 1.5, just_before=rf"\b{_UNTIL}{_AT_HOUR}{_ON}"),
        Cue("the contract runs", 2.5, before=CONTRACT_RUNS),
        Cue(
            "the term is",
            2.5,
            before=rf"{TERM_IS}|^(?:[\d. ]*)term\b|\bterm (?:of the parties )?(?:is|shall be) ",
        ),
        Cue("a blank in an exhibit", -3.5, mark="exhibit"),
        Cue("named the term", 2, just_after=rf"[^.;]{{0,100}}{NAMED_TERM}"),
        Cue("named the end", 4, just_after=r'[ ,]*\([^()]{0,20}"(?:expir\w+|end) date'),
        Cue("labelled", 6, just_before=r'(?:expir\w+|end) date"?[ :|]*(?:means |is |shall be |shall mean )?'),
        Cue("under its heading", 1, heading=r"(?:^|[.\d)] )(?:term|duration)\b"),
        Cue(
            "not an ending",
            -3.5,
            just_before=rf"^(?!.*\b(?:{_UNTIL}{_AT_HOUR}{_ON}|date\W.{{0,12}}|later than |\([a-z]+\) )$).*",
        ),
        Cue("a renewal", -3, before=r"renew[^;]{0,80}$"),
        Cue(
            "something else ends",
            -2.5,
            before=r"fiscal|quarter|\boption\b|\boffer\b|surviv|\bif\b|\bprices?\b",
        ),
    ),
    chinese=(
        Cue("until", 2, just_before=_CHINESE_UNTIL),
        Cue("the term is", 4, before=rf"{CHINESE_TERM}|本(?:合[同约]|协议)自", just_before=_CHINESE_UNTIL),
        Cue("ends on", 6, before="本(?:合[同约]|协议)|期限", just_after="(?:届满|到期|终止|失效)"),
        Cue("labelled", 6, just_before=r"(?:到期|届满|终止|截止)日期?[为:| ]*"),
        Cue("another period", -5, before=rf"{CHINESE_OTHER_PERIOD}$"),
    ),
)
