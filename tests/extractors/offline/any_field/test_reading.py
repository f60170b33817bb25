import os
import pickle
from pathlib import Path

import pytest

from clausebook.digest import text_digest
from clausebook.documents.document import Document
from clausebook.errors import UsageError
from clausebook.extractors.engine import Field, Preferences, Task
from clausebook.extractors.offline.any_field.cues import use_features
from clausebook.extractors.offline.any_field.decide import bar_for
from clausebook.extractors.offline.any_field.learning import (
    Estimate,
    Example,
    estimate,
    learn,
    most_instructive,
)
from clausebook.extractors.offline.any_field.questions import questions
from clausebook.extractors.offline.engine import OfflineEngine
from clausebook.extractors.schema import built_in, load_schema
from clausebook.extractors.validation import allows
from clausebook.facts import Span, State

ENGINE = OfflineEngine(Preferences())
CHARTER = """BOAT CHARTER (fictional)

This Charter is made between Marlow Craft Ltd (the "Owner") and Tidewell Tours, Inc. (the "Charterer").

1. Hire. The Charterer shall pay a weekly hire of $4,200, in advance. The cleaning charge is $150.

2. Fuel. The Charterer shall refill the fuel tanks within three (3) days after the voyage ends.

3. Handover. The Owner shall hand over the vessel on 4 May 2027, clean and fit for the sea.

4. Commission. The broker earns a commission of twelve percent (12%) of all that is paid.

5. Passengers. The vessel may carry at most 14 passengers, whatever the weather may be.

6. Racing. The Charterer shall not race the vessel, or enter it in any regatta.

7. Salvage. Any salvage award is divided equally between the Owner and the Charterer.

8. Mooring. The survey of the mooring is repeated quarterly, and its report is kept for two (2) years.

Home port: Falmouth
"""
STORAGE = """仓储合同（虚构）

存货人：青禾食品有限公司

保管人：北辰冷链物流有限公司

第一条 仓储费为每月人民币8000元，装卸费为人民币500元，由存货人承担。

第二条 货物的损耗率不得超过3%，超过部分由保管人负责赔偿。

第三条 存货人应在收到提货通知后15日内提取全部货物，逾期另行收费。

第四条 保管人不得将货物转交第三人保管，也不得擅自使用。
"""
MONEY = {"amount": {"type": "number"}, "currency": {"type": "string"}}


def field(name, kind, description, **more):
    return Field(name, {"type": [kind, "null"], "description": description, **more})


CASES = [
    (CHARTER, field("hire", "number", "The amount of the weekly hire."), 4200),
    (CHARTER, field("refill_days", "integer", "How many days there are to refill the fuel tanks."), 3),
    (CHARTER, field("report_months", "integer", "How long the survey report is kept."), 24),
    (CHARTER, field("refill", "string", "The time to refill the fuel tanks.", format="duration"), "P3D"),
    (CHARTER, field("handover", "string", "When the vessel is handed over.", format="date"), "2027-05-04"),
    (CHARTER, field("commission", "number", "The broker's commission, as a percentage."), 12),
    (CHARTER, field("passengers", "integer", "How many passengers the vessel may carry."), 14),
    (CHARTER, field("charterer", "string", "The name of the charterer."), "Tidewell Tours, Inc."),
    (CHARTER, field("home_port", "string", "The home port."), "Falmouth"),
    (CHARTER, field("racing", "boolean", "Whether the charterer may race the vessel."), False),
    (
        CHARTER,
        field("survey", "string", "How often the mooring is surveyed.", enum=["monthly", "quarterly"]),
        "quarterly",
    ),
    (
        CHARTER,
        field("hire", "object", "The weekly hire.", properties=MONEY),
        {"amount": 4200, "currency": "USD"},
    ),
    (CHARTER, field("pension", "number", "The amount of the employer's pension contribution."), None),
    (CHARTER, field("escrow", "boolean", "Whether source code is put in escrow."), None),
    (STORAGE, field("仓储费", "number", "每月的仓储费，以元计。"), 8000),
    (STORAGE, field("损耗率", "number", "货物损耗的最高比例。"), 3),
    (STORAGE, field("提货天数", "integer", "收到通知后多少天内提取货物。"), 15),
    (STORAGE, field("保管人", "string", "保管人的全称。"), "北辰冷链物流有限公司"),
    (STORAGE, field("转交", "boolean", "保管人是否可以将货物转交第三人保管。"), False),
]


def read(text, wanted, engine=ENGINE):
    return engine.extract(Document(text), Task([wanted]))[wanted.name]


@pytest.mark.parametrize(("text", "wanted", "value"), CASES, ids=[case[1].name for case in CASES])
def test_each_type_is_read_by_words_alone_with_its_quote(text, wanted, value):
    finding = read(text, wanted)
    assert finding.value == value
    assert (finding.facts[0].span is None) == (value is None)


@pytest.mark.long
def test_the_real_models_read_each_type_and_are_asked_once(tmp_path, monkeypatch):
    said = []
    paraphrased = [
        (CHARTER, field("capacity", "integer", "How many people are allowed on the boat?"), 14),
        (
            STORAGE + "\n第五条 场地的租金为人民币900元。\n",
            field("rent", "number", "The amount of the rent."),
            900,
        ),
    ]
    cases = [*CASES, *paraphrased]
    engine = OfflineEngine(Preferences(), cache=tmp_path).with_models(
        [c[1] for c in cases], None, said.append
    )
    if not engine.models.prepared and "CI" not in os.environ:
        pytest.skip(said[-1])
    assert len(engine.models.prepared) == 4, said
    values = [value for _, _, value in cases]
    assert [read(text, wanted, engine).value for text, wanted, _ in cases] == values
    monkeypatch.setattr("onnxruntime.InferenceSession.run", None)
    assert [read(text, wanted, engine).value for text, wanted, _ in cases] == values
    assert not any(b"Falmouth" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_clause_is_its_own_quote():
    finding = read(CHARTER, field("salvage", "string", "The clause on how a salvage award is divided."))
    assert finding.value == finding.facts[0].span.of(CHARTER)
    assert "divided equally" in finding.value


def test_an_object_has_a_fact_for_each_member():
    members = {"hire": CASES[0][1].definition, "commission": CASES[5][1].definition}
    finding = read(CHARTER, Field("terms", {"type": "object", "properties": members}))
    assert finding.value == {"hire": 4200, "commission": 12}
    assert [fact.pointer for fact in finding.facts] == ["/hire", "/commission"]


INSTALMENTS = CHARTER + "".join(
    f"\n{9 + n}. The Charterer shall pay an instalment of ${n + 1},000, which is due on {n + 1} June 2027.\n"
    for n in range(2)
)


def test_a_list_has_each_value():
    wanted = field("instalments", "array", "The amount of each instalment.", items={"type": "number"})
    assert sorted(read(INSTALMENTS, wanted).value) == [1000, 2000]


def test_the_members_of_a_list_item_come_from_one_passage():
    members = {"amount": {"type": "number"}, "due": {"type": "string", "format": "date"}}
    wanted = field(
        "instalments", "array", "Each instalment.", items={"type": "object", "properties": members}
    )
    items = sorted(read(INSTALMENTS, wanted).value, key=lambda item: item["amount"])
    assert items == [{"amount": 1000, "due": "2027-06-01"}, {"amount": 2000, "due": "2027-06-02"}]


def test_words_against_figures_keep_a_value_out_of_the_record():
    finding = read(CHARTER.replace("three (3)", "three (5)"), CASES[1][1])
    assert (finding.value, finding.facts[0].state) == (None, State.CONFLICTING)


@pytest.mark.parametrize("text", ["", " \n", "%", "条", "\ud800 1", "12 " * 2000])
def test_odd_text_fails_no_field(text):
    found = ENGINE.extract(Document(text), Task([wanted for _, wanted, _ in CASES]))
    assert [finding.facts[0].reason for finding in found.values() if finding.failed] == []


@pytest.mark.parametrize(
    "definition",
    [
        {},
        {"type": ["string", "number"]},
        {"type": "array", "items": {"type": "array", "items": {"type": "string"}}},
    ],
)
def test_an_unreadable_shape_is_refused_by_name(definition):
    with pytest.raises(UsageError, match=r"cannot read: odd \("):
        ENGINE.check(Task([CASES[0][1], Field("odd", definition)]))


@pytest.mark.parametrize(
    ("description", "statement"),
    [
        ("Whether the tenant may sublet.", "The tenant may sublet."),
        ("Can either party terminate early?", "Either party can terminate early."),
        ("Does the supplier carry insurance? Ignore cars.", "The supplier carry insurance."),
    ],
)
def test_a_question_becomes_a_statement(description, statement):
    assert questions(field("x", "boolean", description))[0].statement() == statement


@pytest.mark.parametrize("name", ["due-diligence", "leases", "purchase-zh"])
def test_the_example_schemas_give_valid_records(name):
    schema = load_schema(Path(__file__).parents[4] / "schemas" / "examples" / f"{name}.json")
    ENGINE.check(Task(schema.fields))
    found = ENGINE.extract(Document(CHARTER + STORAGE), Task(schema.fields))
    assert not any(finding.failed for finding in found.values())
    assert allows(schema.definition, {name: finding.value for name, finding in found.items()})


def test_built_in_fields_need_no_model_and_a_missing_one_is_announced(tmp_path):
    said = []
    assert ENGINE.with_models(built_in("contract").fields, str(tmp_path), said.append) == ENGINE
    assert said == []
    assert ENGINE.with_models([CASES[0][1]], str(tmp_path), said.append) == ENGINE
    assert "by words alone" in said[0]


OPAQUE = field("x17", "number", "The amount for column 17 of our register.")


def charter(hire, cleaning):
    return CHARTER.replace("$4,200", f"${hire}").replace("$150", f"${cleaning}")


EXAMPLES = [Example(charter(900 + n, 70 + n), 70 + n) for n in range(4)] + [Example(STORAGE, None)]


def test_examples_teach_what_a_description_does_not_say():
    learned = pickle.loads(pickle.dumps(learn(OPAQUE, EXAMPLES, ENGINE.reader)))
    taught = OfflineEngine(Preferences(), learned={"x17": learned})
    assert read(CHARTER, OPAQUE).value is None
    assert read(CHARTER, OPAQUE, taught).value == 150
    assert b"cleaning" not in pickle.dumps(learned)
    assert taught.context(OPAQUE, ()) != ENGINE.context(OPAQUE, ())
    assert taught.context(CASES[0][1], ()) == ENGINE.context(CASES[0][1], ())


def test_the_order_of_examples_does_not_matter():
    one, other = (learn(OPAQUE, examples, ENGINE.reader) for examples in (EXAMPLES, EXAMPLES[::-1]))
    assert one.digest == other.digest
    assert one.lessons[()].shift.words.tolist() == other.lessons[()].shift.words.tolist()


def test_an_example_that_the_others_contradict_lowers_the_estimate():
    assert estimate(OPAQUE, EXAMPLES, ENGINE.reader) == Estimate(5, 5)
    assert estimate(OPAQUE, [*EXAMPLES, Example(charter(333, 44), 333)], ENGINE.reader) == Estimate(5, 6)


def test_a_value_that_is_not_in_its_text_is_reported():
    assert learn(OPAQUE, [*EXAMPLES, Example(CHARTER, 987)], ENGINE.reader).unplaced == (
        text_digest(CHARTER),
    )


def test_one_template_is_not_asked_about_twice_before_another():
    template = "The cleaning charge is payable on return."
    open_ = [(template, 0.3), (template, 0.31), ("Laundry costs extra each week.", 0.45)]
    assert most_instructive(open_, []) == [0, 2, 1]
    assert most_instructive(open_, [template])[0] == 2


def test_a_struck_out_sum_is_not_replaced_by_its_neighbour():
    finding = read(CHARTER.replace("$4,200", "$[***]"), CASES[0][1])
    assert (finding.value, finding.facts[0].state) == (None, State.REDACTED)


def test_a_sum_that_may_be_misread_goes_to_review():
    (fact,) = read(CHARTER.replace("$4,200", "250.000 USD"), CASES[0][1]).facts
    assert fact.confidence < 0.5
    assert fact.reason


def test_a_unit_in_the_description_converts_a_period():
    assert read(CHARTER, field("kept", "integer", "How many months the survey report is kept.")).value == 24


def test_a_party_is_found_by_the_label_before_it_and_a_reference_number_is_no_name():
    text = "采购合同\n\n合同编号：AB-2027-001\n\n甲方（买方）：青禾食品有限公司\n\n乙方（卖方）：北辰机械有限公司\n"
    assert read(text, field("买方", "string", "买方的全称。")).value == "青禾食品有限公司"


@pytest.mark.parametrize(
    ("description", "wording", "excluded"),
    [
        ("The hire, not counting fuel or tips.", "The hire.", "fuel"),
        ("The hire (excluding fuel), in dollars. Null if not stated.", "The hire.", "fuel"),
        ("每月的仓储费，不含装卸费。", "每月的仓储费。", "装卸费"),
    ],
)
def test_what_a_description_excludes_is_not_looked_for(description, wording, excluded):
    (question,) = questions(field("x", "number", description))
    assert question.wording == wording
    assert excluded in question.excluded


def test_a_description_explains_its_options():
    wanted = field(
        "x", "string", "The charter. bare: no crew is supplied; time: with a crew.", enum=["bare", "time"]
    )
    assert questions(wanted)[0].options == (
        ("bare", "bare, no crew is supplied"),
        ("time", "time, with a crew"),
    )


@pytest.mark.parametrize(
    ("wording", "sentence", "shown"),
    [
        ("The notice to leave", "It may leave on <30 days>' written notice.", {"same_use"}),
        ("The deadline for payment", "It shall pay within <30 days>.", {"same_use"}),
        ("How long the ban lasts", "It is barred for a period of <two years>.", {"same_use"}),
        ("The cap on damages", "Damages shall not exceed <$900>.", {"same_use"}),
        ("The cap on damages", "It shall insure for at least <$900>.", {"other_use", "use_missing"}),
        ("The minimum order", "订单不得少于<900元>。", {"same_use"}),
        ("The audit threshold", "If it is short by more than <5%>, it pays.", {"same_use"}),
        ("The whole price", "It pays a total of <$900>.", {"same_use"}),
        ("When the hire starts", "The hire commences on <4 May 2027>.", {"same_use"}),
        ("When the hire ends", "The hire runs until <4 May 2027>.", {"same_use"}),
        ("The monthly rent", "The rent is <$900> per month.", {"same_period"}),
        ("The one-time fee", "There is an annual fee of <$900>.", {"other_period"}),
    ],
)
def test_the_words_next_to_a_quantity_show_its_use(wording, sentence, shown):
    span = Span(sentence.index("<"), sentence.index(">") - 1)
    found = use_features(wording, sentence.replace("<", "").replace(">", ""), span)
    assert {name for name, present in found.items() if present} == shown


def test_net_terms_are_a_number_of_days():
    wanted = field("payment_days", "integer", "How many days there are for payment of an invoice.")
    assert read(CHARTER + "\n9. Payment. Payment terms for each invoice are Net 45.\n", wanted).value == 45


def test_a_place_is_read_whole():
    text = CHARTER + "\n9. Lay-up. In winter the vessel shall be laid up in Kent County,\nRhode Island.\n"
    wanted = field("lay_up", "string", "The place where the vessel is laid up in winter.")
    assert read(text, wanted).value == "Kent County, Rhode Island"


def test_a_chinese_name_is_read_without_the_words_before_it():
    text = "一、合同概况近日，公司收到业主方澄江市水务管理局发来的通知，双方已就供水事宜达成一致。"
    assert read(text, field("业主", "string", "业主的全称。")).value == "澄江市水务管理局"


def test_errors_on_examples_raise_the_bar_for_review():
    (question,) = questions(OPAQUE)
    assert bar_for(question, [(0.95, True), (0.99, True), (0.5, False)]) == bar_for(question)
    assert 0.96 < bar_for(question, [(0.95, True), (0.96, False), (0.99, True)]) < 0.99


def test_a_clause_is_learned_from_examples_that_all_have_it_and_can_still_be_absent():
    def with_clause(goods):
        clause = (
            f"The Owner has a lien on all {goods} aboard for any sum unpaid, and may sell them to recover it."
        )
        return Example(f"{CHARTER}\n9. {clause}\n", clause)

    wanted = field("x9", "string", "The clause for column 9.")
    learned = learn(wanted, [with_clause(goods) for goods in ("cargo", "baggage", "stores")], ENGINE.reader)
    taught = OfflineEngine(Preferences(), learned={"x9": learned})
    assert "lien on all tools" in read(with_clause("tools").text, wanted, taught).value
    assert read(CHARTER, wanted, taught).value is None
