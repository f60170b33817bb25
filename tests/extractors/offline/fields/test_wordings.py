"""Many ways to say a key term, and many that only look like one. All are fictional, and the labels are a model's.

A line of wordings.txt is a clause, or after `!` a contract's head, then `=>` and its values. `-` is no value, and `~`
parts values that are both right. `¶` is a new paragraph, `↵` a new line and `→` a tab. Most have their like among the
wordings that train the weights, so they guard against a relapse and measure nothing.
"""

import re
from pathlib import Path

from clausebook.extractors.offline.ranker import same
from tests.extractors.offline.fields.cases import case_of

ENGLISH = (
    'SUPPLY AGREEMENT\n\nThis Agreement is made as of April 1, 2021 (the "Effective Date") between Marlin Reach '
    'Foods Inc. ("Customer") and Tolliver Cold Storage LLC ("Supplier").\n\n1. {}\n\n'
    "2. Supplier shall store the goods with care.\n",
    "{}\n\n9. Each party shall keep proper records.\n",
)
CHINESE = (
    "服务合同\n\n甲方：苏州砚山贸易有限公司\n乙方：无锡澄川检测有限公司\n签订日期：2021年4月1日\n\n第一条 {}\n"
    "第二条 乙方应当按期出具检测报告。\n",
    "{}\n第九条 乙方应当按期出具检测报告。\n",
)


def spellings(case, field):
    """The ways in which wordings.txt may write the field's value."""
    found = case.finding("parties" if field == "roles" else field)
    if not found.value and found.value is not False:
        return ["-", found.facts[0].state.value]
    match field:
        case "parties":
            return ["|".join(party["name"] for party in found.value)]
        case "roles":
            return ["|".join(party["role"] or "-" for party in found.value)]
        case "fees":
            return ["|".join("{amount}/{per}".format(**fee) for fee in found.value)]
        case "contract_value":
            return [each.format(**found.value) for each in ("{amount}", "{amount} {currency}")]
    return [str(found.value)]


def test_each_wording_gives_its_values():
    wrong = []
    for line in Path(__file__).with_name("wordings.txt").read_text("utf-8").splitlines():
        wording, values = line.split(" => ")
        frame = (CHINESE if re.search("[\u4e00-\u9fff]", wording) else ENGLISH)[wording[0] == "!"]
        text = wording.removeprefix("!").replace("¶", "\n\n").replace("↵", "\n").replace("→", "\t")
        case = case_of(frame.format(text))
        for field, right in (value.split("=") for value in values.split(" ; ")):
            read, key = spellings(case, field), same if right[0] == "P" else str
            if set(map(key, read)).isdisjoint(map(key, right.split("~"))):
                wrong.append(f"{wording}: {field} is {read[0]}, not {right}")
    assert not wrong, "\n".join(wrong)
