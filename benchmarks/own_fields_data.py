"""Labelled contracts for own fields: those that are scored, and those that train the shipped weights."""

import csv
import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import Path

from benchmarks.split import set_aside
from clausebook.extractors.engine import Field
from clausebook.extractors.offline.any_field.learning import Example
from clausebook.facts import Json, Span
from clausebook.text.durations import durations
from clausebook.text.money import amounts

HERE = Path(__file__).parent
_TYPES = {
    "duration": {"type": "string", "format": "duration"},
    "date": {"type": "string", "format": "date"},
    "boolean": {"type": "boolean"},
    **dict.fromkeys(("sum", "percentage", "number"), {"type": "number"}),  # noqa: RUF024
}
_LIKE_A_SCORED_FIELD = {
    "warranty_duration",
    "anti_assignment",
    "exclusivity",
    "liquidated_damages",
    "non_transferable_license",
}


@dataclass(frozen=True)
class Label:
    file: str
    text: str
    values: tuple[Json, ...]
    """Any one of them is right. With none, the contract does not state the field."""
    spans: tuple[Span, ...] = ()

    @property
    def example(self) -> Example:
        return Example(self.text, self.values[0] if self.values else None, self.spans)


@dataclass(frozen=True)
class LabelledField:
    field: Field
    labels: list[Label]


def _field(name: str, kind: str, description: str) -> Field:
    return Field(name, {**_TYPES.get(kind, {"type": "string"}), "description": description})


def _lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def by_schema(schema: Path, labels: Path, folder: Path) -> list[LabelledField]:
    rows = [(row, (folder / row["file"]).read_bytes().decode()) for row in _lines(labels)]
    return [
        LabelledField(
            Field(name, definition),
            [
                Label(
                    row["file"],
                    text,
                    tuple(row["expected"][name]),
                    _spans(row.get("spans", {}).get(name, ())),
                )
                for row, text in rows
                if name in row["expected"]
            ],
        )
        for name, definition in json.loads(schema.read_text(encoding="utf-8"))["properties"].items()
    ]


def edgar(data: Path) -> list[LabelledField]:
    labels = HERE / "labels"
    return [
        field
        for kind in ("software-licence", "construction")
        for field in by_schema(labels / f"{kind}.schema.json", labels / f"{kind}.jsonl", data / "edgar")
    ]


def fddc(data: Path) -> list[LabelledField]:
    return by_schema(data / "fddc/schema.json", data / "fddc/labels.jsonl", data / "fddc")


def contract_nli(data: Path) -> list[LabelledField]:
    source = json.loads((data / "contract-nli/dev.json").read_text(encoding="utf-8"))
    values = {"Entailment": (True,), "Contradiction": (False,), "NotMentioned": ()}

    def label(nda: Json, name: str) -> Label:
        given = nda["annotation_sets"][0]["annotations"][name]
        return Label(
            nda["file_name"],
            nda["text"],
            values[given["choice"]],
            _spans(nda["spans"][at] for at in given["spans"]),
        )

    return [
        LabelledField(
            _field(about["short_description"], "boolean", about["hypothesis"]),
            [label(nda, name) for nda in source["documents"]],
        )
        for name, about in source["labels"].items()
    ]


def cuad_clauses(data: Path) -> list[LabelledField]:
    """The 33 clause types, under CUAD's own descriptions."""
    rows = _cuad(data)
    with (data / "cuad/category_descriptions.csv").open(encoding="utf-8-sig") as file:
        described = {
            re.sub(r"\W+", "_", name.removeprefix("Category: ").lower()): words.removeprefix("Description: ")
            for name, words, *_ in list(csv.reader(file))[9:]
        }
    return [
        LabelledField(
            _field(f"{name}_clause", "clause", description),
            [
                Label(row["file"], text, tuple(span.of(text) for span in spans), spans)
                for row, text in rows
                for spans in [_spans(row["spans"][name])]
            ],
        )
        for name, description in described.items()
    ]


def is_scored_clause(field: Field) -> bool:
    return set_aside(field.name.removesuffix("_clause"))


def _cuad(data: Path) -> list[tuple[Json, str]]:
    return [
        (row, (data / "cuad" / row["file"]).read_bytes().decode())
        for row in _lines(data / "cuad/labels.jsonl")
    ]


def _spans(pairs: Json) -> tuple[Span, ...]:
    return tuple(Span(*pair) for pair in pairs)


# A field's name, type and description, and the CUAD category in whose labelled spans its values stand.
_CUAD_VALUES = (
    ("signed_on", "date", "The date of the contract.", "agreement_date"),
    ("end_date", "date", "The date on which the initial term expires.", "expiration_date"),
    ("extension", "duration", "How long each renewal of the agreement lasts.", "renewal_term"),
    (
        "non_renewal_notice",
        "duration",
        "How much notice is needed to stop the agreement from renewing.",
        "notice_period_to_terminate_renewal",
    ),
    ("initial_length", "duration", "The length of the initial term of the agreement.", "expiration_date"),
    (
        "exit_notice",
        "duration",
        "The notice that a party must give to terminate without cause.",
        "termination_for_convenience",
    ),
    (
        "audit_notice",
        "duration",
        "How much notice must be given before books and records are audited.",
        "audit_rights",
    ),
    (
        "wind_down",
        "duration",
        "How long a party may go on selling or must give transition help after termination.",
        "post_termination_services",
    ),
    ("insurance_cover", "sum", "The amount of liability insurance that a party must carry.", "insurance"),
    ("liability_limit", "sum", "The maximum amount for which a party can be liable.", "cap_on_liability"),
    (
        "minimum_purchase",
        "sum",
        "The minimum amount that a party must buy or pay in a period.",
        "minimum_commitment",
    ),
    (
        "revenue_share",
        "percentage",
        "The percentage of revenue or profit paid to the other party as a royalty or share.",
        "revenue_profit_sharing",
    ),
    ("applicable_law", "text", "The state or country whose law applies.", "governing_law"),
    ("document_title", "text", "The title of the agreement.", "document_name"),
)
_CUAD_YES_OR_NO = {
    "audit_rights": "Whether a party may audit the other's books and records.",
    "insurance": "Must a party maintain insurance?",
    "termination_for_convenience": "Whether a party can terminate the agreement without cause.",
    "cap_on_liability": "Whether a party's liability is limited.",
    "irrevocable_or_perpetual_license": "The licence is perpetual or irrevocable.",
}


def cuad_training(data: Path) -> Iterator[LabelledField]:
    """Only development contracts, and no category that is scored or is like a scored field."""
    rows = [
        (row, text) for row, text in _cuad(data) if not set_aside(row["file"]) and 8000 < len(text) < 50_000
    ]
    files = {row["file"] for row, _ in rows}
    for each in cuad_clauses(data):
        category = each.field.name.removesuffix("_clause")
        if not is_scored_clause(each.field) and category not in _LIKE_A_SCORED_FIELD:
            labels = [label for label in each.labels if label.file in files]
            yield LabelledField(each.field, labels)
            if category in _CUAD_YES_OR_NO:
                said = [Label(one.file, one.text, (True,) * bool(one.spans), one.spans) for one in labels]
                yield LabelledField(_field(category, "boolean", _CUAD_YES_OR_NO[category]), said)
    for name, kind, description, category in _CUAD_VALUES:
        labels = []
        for row, text in rows:
            spans = _spans(row["spans"][category])
            values = tuple(
                value
                for span in spans
                for value in _stated(kind, span.of(text), row["answers"].get(category))
            )
            labels.append((not spans, Label(row["file"], text, values, spans if values else ())))
        # A contract that has the clause and no value in it is the hardest "none", so up to six of those come first.
        hard = [label for silent, label in labels if not (silent or label.values)][:6]
        labels = hard + [label for silent, label in labels if silent or label.values]
        yield LabelledField(_field(name, kind, description), labels)


def _stated(kind: str, words: str, answer: str | None) -> list[Json]:
    if kind == "duration":
        given = [period.value for period in durations(answer or "")]
        return given or [period.value for period in durations(words)][:1]
    if kind == "sum":
        return [float(sum_.amount) for sum_ in amounts(words)]
    if kind == "percentage":
        return [float(share) for share in re.findall(r"(\d+(?:\.\d+)?)\s?%", words)]
    if kind == "text" and answer and answer in words and answer != words.strip():
        return [answer]
    if kind == "text":
        return [" ".join(words.split())]
    if re.fullmatch(r"\d\d?/\d\d?/\d\d", answer or ""):
        day = datetime.strptime(answer or "", "%m/%d/%y").date()
        return [day.isoformat()] if str(day.year) in words else []
    return []


def labelled_training(data: Path) -> Iterator[LabelledField]:
    """Values in 23 development contracts of CUAD, model-labelled from the sentences that hold a figure."""
    listed, *fields = _lines(HERE / "labels/cuad-values.jsonl")
    texts = [(data / "cuad" / file).read_bytes().decode() for file in listed["files"]]
    for each in fields:
        labels = [
            Label(listed["files"][int(at)], texts[int(at)], tuple(values))
            for at, values in each["values"].items()
        ]
        yield LabelledField(_field(each["name"], each["kind"], each["description"]), labels)


_WORDS = {
    "name": (
        "Harrow Mills, Inc.|Quillon Trust Company|Verity Holdings LLC|Oakmere Savings Bank|Tolland & Pike Ltd",
        "青禾物流有限公司|北辰融资担保股份有限公司|云岭（苏州）工程咨询有限公司|"
        "澄江市建筑设计研究院|恒岳实业集团有限公司",
    ),
    "place": ("Denver|Rotterdam|San Diego|Leeds|Osaka", "杭州市|成都市高新区|武汉|天津市滨海新区"),
    "title": (
        "Chief Financial Officer|Senior Engineer|Vice President of Sales|General Counsel",
        "软件工程师|财务经理|销售总监|仓库主管",
    ),
}
_CHINESE_FILLER = (
    "甲乙双方经平等协商，就有关事宜达成如下协议，共同遵守。",
    "乙方应遵守甲方依法制定的规章制度，服从工作安排。",
    "租赁期间房屋的水电费由乙方承担，每月预缴{sum}。",
    "任何一方违约的，应支付违约金{sum}，并在{duration}内改正。",
    "本合同一式{number}份，自{date}起生效。",
    "因不可抗力不能履行的，应在{duration}内通知对方。",
    "甲方依法为乙方缴纳社会保险，个人承担{percentage}，从工资中扣除。",
    "本合同由{name}见证，签订地点为{place}。",
    "乙方拖欠租金超过{duration}的，甲方可以收回房屋。",
    "本项目由{name}设计，项目所在地为{place}，总投资约{sum}。",
    "一方变更联系地址的，应提前{duration}书面通知对方，否则自行承担后果。",
    "乙方逾期超过{duration}的，每日按未履行部分的{percentage}支付违约金。",
    "双方于{date}签订的备忘录与本合同不一致的，以本合同为准。",
    "未尽事宜由双方另行协商，补充协议与本合同具有同等效力。",
    "甲方有权随时检查乙方的工作，乙方应予配合，并在{duration}内答复。",
    "货物的包装应适合长途运输，不得破损。",
)


def _value(kind: str, chinese: bool, chance: random.Random) -> tuple[Json, str]:
    count = chance.randint(2, 60)
    if kind == "duration":
        unit, english, han = chance.choice((("D", "days", "日"), ("M", "months", "个月")))
        return f"P{count}{unit}", f"{count}{han}" if chinese else f"{count} {english}"
    if kind == "sum":
        return count * 500, f"人民币{count * 500}元" if chinese else f"${count * 500:,}"
    if kind == "date":
        day = date.fromordinal(738_000 + 17 * count)
        return (
            day.isoformat(),
            f"{day.year}年{day.month}月{day.day}日" if chinese else f"{day:%B} {day.day}, {day.year}",
        )
    if kind in _WORDS:
        words = chance.choice(_WORDS[kind][chinese].split("|"))
        return words, words
    return count, f"{count}%" if kind == "percentage" else str(count)


def written_training(data: Path, contracts: int = 12) -> Iterator[LabelledField]:
    """Fictional wordings. The English ones are set among the paragraphs of CUAD's short contracts."""
    chance = random.Random(0)
    hosts = [
        text
        for row, text in _cuad(data)
        if not set_aside(row["file"]) and 20_000 < len(text) < 40_000 and text.count("$") > 5
    ]
    source = re.sub(r"(?m)^#.*\n", "", (HERE / "own_fields_wordings.txt").read_text(encoding="utf-8")).strip()
    blocks = [block.strip().splitlines() for block in re.split(r"\n(?=\S)", source)]
    for chinese in (False, True):
        own = [
            (*head.split(" | "), [line.strip() for line in lines])
            for head, *lines in blocks
            if head[0].isascii() != chinese
        ]

        def filled(wording: str, chinese: bool = chinese) -> str:
            return re.sub(r"\{(\w+)\}", lambda slot: _value(slot[1], chinese, chance)[1], wording)

        labels: dict[str, list[Label]] = {name: [] for name, *_ in own}
        for number in range(contracts):
            paragraphs = (
                [filled(line) for line in _CHINESE_FILLER] if chinese else hosts[number].split("\n\n")
            )
            stated = {}
            for name, kind, _, wordings in own:
                if chance.random() < 0.55:
                    answer, _, wording = chance.choice(wordings).rpartition(" => ")
                    value, words = _value(kind, chinese, chance)
                    value = json.loads(answer) if kind == "boolean" else answer or value
                    stated[name] = value, filled(wording.replace("{v}", words))
                    paragraphs.insert(chance.randint(1, len(paragraphs)), stated[name][1])
            text = "\n\n".join(paragraphs)
            for name, own_labels in labels.items():
                value, words = stated.get(name, (None, ""))
                spans = (Span(text.index(words), text.index(words) + len(words)),) if words else ()
                own_labels.append(Label(f"written {chinese} {number}", text, (value,) * len(spans), spans))
        for name, kind, descriptions, wordings in own:
            description, *english = descriptions.split(" / ")
            for called, described in ((name, description), *(each.split(": ") for each in english)):
                field = _field(called, kind, described)
                if kind == "choice":
                    field.definition["enum"] = list(
                        dict.fromkeys(each.partition(" => ")[0] for each in wordings)
                    )
                yield LabelledField(field, labels[name])


def party_training(data: Path) -> Iterator[LabelledField]:
    """A party asked for by its role, from CUAD's answers, which give each party with what it is called."""
    asked = {
        "Distributor": "The name of the company appointed to distribute the products.",
        "Consultant": "Who provides the consulting services.",
        "Sponsor": "The name of the sponsor.",
        "Customer": "The name of the company that receives and pays for the services.",
        "Supplier": "The name of the party that supplies the goods.",
        "Agent": "Who is appointed as agent.",
    }
    rows = [(row, text) for row, text in _cuad(data) if not set_aside(row["file"]) and len(text) < 50_000]
    for role, description in asked.items():
        labels = []
        for row, text in rows:
            named = re.search(rf'(?:^|; )([^;("]+) \([^;]*"{role}"', row["answers"]["parties"], re.IGNORECASE)
            if named or not re.search(role[:6], text, re.IGNORECASE):
                labels.append(Label(row["file"], text, (named[1].strip(),) if named else ()))
        stated = [label for label in labels if label.values]
        yield LabelledField(
            _field(role.lower(), "name", description), stated + [one for one in labels if not one.values][:3]
        )


# A field's name and description, and fictional wordings in which {0} is the party asked for and {1} the other.
_WHO_DOES_IT = (
    (
        "customs_payer",
        "Who pays customs duties?",
        "{0} shall bear all customs duties, and reimburse {1} for any that it pays.",
    ),
    (
        "tooling_owner",
        "Who owns the moulds and tooling?",
        "All tooling that {1} makes shall be the sole property of {0}.",
    ),
    (
        "data_owner",
        "The party that owns the test data.",
        "{1} hereby assigns to {0} all right and title in the test data.",
    ),
    (
        "recall_manager",
        "Which party manages a product recall?",
        "On notice from {1}, {0} shall conduct any recall.",
    ),
    (
        "permit_holder",
        "Who must obtain the permits?",
        "All permits shall be obtained by {0}, with the help of {1}.",
    ),
    (
        "chair",
        "The party that appoints the committee's chair.",
        "{0} shall name the chair of the committee, and {1} its secretary.",
    ),
)


def duty_training(data: Path, contracts: int = 12) -> Iterator[LabelledField]:
    """A party asked for by what it does. Fictional sentences call CUAD's parties as their contracts do."""
    chance, hosts = random.Random(0), []
    for row, text in _cuad(data):
        parties = re.findall(r'(?:^|; )([^;("“]+) \(["“]([A-Z]\w+)["”]\)', row["answers"]["parties"])
        if (
            len(parties) == 2
            and not set_aside(row["file"])
            and 8000 < len(text) < 25_000
            and text.count("\n\n") > 9
        ):
            hosts.append((row["file"], text, parties))
    labels: dict[str, list[Label]] = {name: [] for name, _, _ in _WHO_DOES_IT}
    for file, host, parties in hosts[:contracts]:
        paragraphs, stated = host.split("\n\n"), {}
        for name, _, wording in chance.sample(_WHO_DOES_IT, 4):
            (stated[name], role), (_, other) = chance.sample(parties, 2)
            paragraphs.insert(
                chance.randint(len(paragraphs) // 2, len(paragraphs)), wording.format(role, other)
            )
        for name, own in labels.items():
            own.append(Label(file, "\n\n".join(paragraphs), (stated[name],) if name in stated else ()))
    for name, description, _ in _WHO_DOES_IT:
        yield LabelledField(_field(name, "name", description), labels[name])
