"""Accounted for: every file has a row that says what became of it."""

import os
import re
import socket
import sys

import pytest

from clausebook import UsageError
from clausebook.documents.document import Document
from clausebook.process_pool import ProcessPool
from tests.office import FIELDS, contract, faithful
from tests.scripted import Refuse

pytestmark = pytest.mark.long


def test_bad_files_get_their_reasons_and_the_rest_go_on(office):
    office.add("good.txt")
    (office.folder / "empty.pdf").touch()
    (office.folder / "corrupt.pdf").write_bytes(b"%PDF-1.7\n" + bytes(range(256)) * 9)
    (office.folder / "program.exe").write_bytes(b"MZ\x90\x00" + bytes(300))
    (office.folder / "dangling.pdf").symlink_to(office.folder / "nowhere")

    for summary in (office.run(), office.run()):
        assert (summary.done, summary.failed, summary.ok) == (1, 4, False)
        rows = office.sql(
            "SELECT d.name, d.status, r.status, r.reason FROM documents d JOIN records r USING (path)"
        )
        assert {name: (read, status) for name, read, status, _ in rows} == {
            "good.txt": ("read", "done"),
            "empty.pdf": ("unreadable", "failed"),
            "corrupt.pdf": ("unreadable", "failed"),
            "dangling.pdf": ("unreadable", "failed"),
            "program.exe": ("unsupported", "failed"),
        }
        assert all(name in reason for name, _, status, reason in rows if status == "failed")
    assert office.sql("SELECT count(*) FROM deal WHERE status = 'failed'") == [(4,)]


@pytest.mark.parametrize(
    ("refusal", "told"),
    [
        (Refuse(401, "Incorrect API key provided: hunter2-very-secret"), "key for openai/scripted"),
        (Refuse(404, "The model `scripted` does not exist"), "There is no model openai/scripted"),
        (Refuse(400, "Invalid model name passed in"), "There is no model openai/scripted"),
        (Refuse(429, "You exceeded your quota: insufficient_quota"), "out of credit"),
    ],
)
def test_wrong_key_or_model_stops_the_run_at_once(office, model, refusal, told):
    office.add_many(12)
    model.script = lambda asked: refusal

    summary = office.run(concurrency=2, api_key="hunter2-very-secret")

    assert told in summary.stopped
    assert len(model.requests) <= 2
    assert (summary.pending, summary.failed) == (12, 0)
    assert office.sql("SELECT DISTINCT status FROM records") == [("pending",)]
    stored = b"".join(path.read_bytes() for path in office.workspace.folder.rglob("*") if path.is_file())
    assert b"hunter2" not in stored
    assert "hunter2" not in summary.stopped


def test_model_of_no_known_provider_is_refused_before_any_work(office):
    office.add()
    with pytest.raises(UsageError, match="no-such-model"):
        office.run(model="no-such-model", api_base=None)


def test_server_that_is_not_there_stops_the_run(office):
    office.add_many(6)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        summary = office.run(api_base=f"http://127.0.0.1:{unused.getsockname()[1]}/v1", attempts=2)
    assert "is not answering" in summary.stopped
    assert (summary.pending, summary.failed) == (6, 0)


def test_request_that_the_provider_rejects_costs_that_document_alone(office, model):
    office.add_many(3)
    model.script = lambda asked: (
        Refuse(400, "content filtered") if "Maker000" in asked.contract else faithful(asked)
    )
    summary = office.run(concurrency=1)
    assert (summary.done, summary.failed, summary.stopped) == (2, 1, None)
    assert "content filtered" in summary.failures[0].reason
    assert model.requests[-1].format == "json_schema"


def test_offline_engine_refuses_a_shape_that_it_cannot_read_before_any_work(office):
    office.add()
    office.define(FIELDS | {"extras": {"type": "object"}})
    with pytest.raises(UsageError, match=r"cannot read: extras \(it has no single type.*--model"):
        office.run(model="offline")
    assert not office.workspace.folder.exists()


def test_offline_engine_serves_a_users_schema_of_known_fields(office):
    office.add()
    office.define(
        {"governing_law": {"type": "string"}, "parties": {"type": "array", "items": {"type": "string"}}}
    )
    office.run(model="offline")
    assert office.record() == {
        "governing_law": "Oregon",
        "parties": ["Quillfeather Stores LLC", "Birchwood Tools, Inc."],
    }


def test_removal_applies_only_under_the_folder_just_scanned(office):
    for name in ("east/a.txt", "east/b.txt", "eastern/c.txt"):
        office.add(name)
    office.run()
    (office.folder / "east/b.txt").unlink()
    office.run(folder=office.folder / "east")
    assert office.sql("SELECT name FROM records ORDER BY 1") == [("a.txt",), ("c.txt",)]


def test_file_that_comes_back_is_shown_again(office):
    office.add("a.txt")
    gone = office.add("b.txt", law="Nevada")
    office.run()
    gone.unlink()
    office.run()
    office.add("b.txt", law="Nevada")
    assert office.run().calls == 0
    assert office.record("b.txt")["law"] == "Nevada"


def test_missing_or_emptied_folder_is_an_error_and_no_removal(office):
    path = office.add()
    office.run()
    path.unlink()
    with pytest.raises(UsageError, match="no files in"):
        office.run()
    office.folder.rmdir()
    with pytest.raises(UsageError, match="no folder or file"):
        office.run()
    assert office.sql("SELECT status FROM documents") == [("read",)]


def test_record_of_an_edited_file_is_not_shown_under_a_schema_that_has_not_been_rerun(office):
    office.add()
    office.run()
    office.add(law="Nevada")
    office.run(model="offline", schema="contract")
    assert office.sql("SELECT status, record FROM records WHERE schema = 'deal'") == [("pending", None)]
    assert office.facts("law") == []


def test_file_that_changes_while_it_is_read_is_picked_up_next_time(office, monkeypatch):
    office.add()
    read = ProcessPool.read

    def read_during_a_save(*arguments):
        office.add(law="Nevada")
        return read(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(ProcessPool, "read", read_during_a_save)
        assert office.run().pending == 1
    assert (
        "changed while it was read" in office.sql("SELECT reason FROM records WHERE status = 'pending'")[0][0]
    )
    office.run()
    assert office.record()["law"] == "Nevada"


def test_unread_pages_prevent_done_and_not_stated_and_ocr_lowers_confidence(office, monkeypatch):
    office.add()
    office.define(FIELDS | {"cap": {"type": "number"}})
    text = contract()
    scan = Document(text, (0, text.index("3. Law"), len(text)), ocr_pages=(2,), unread_pages=(3,))
    monkeypatch.setattr(ProcessPool, "read", lambda *_: scan)
    assert office.run().needs_review == 1
    assert office.facts("cap", "state") == [("not_found",)]
    assert office.facts("law", "page") == [(2,)]
    assert office.facts("law", "confidence") < office.facts("start", "confidence")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_any_file_name_gets_its_row(office):
    for name in ('it\'s a "deal"; DROP.txt', "采购 合同.txt", os.fsdecode(b"caf\xe9.txt")):
        office.add(name)
    assert office.run().done == 3
    assert ("caf\\xe9.txt",) in office.sql("SELECT name FROM records")


def test_second_run_on_a_workspace_is_told_who_holds_it(office):
    office.add()
    office.workspace.create()
    with office.workspace.held_for_a_run(), pytest.raises(UsageError, match=f"process {os.getpid()} on"):
        office.run()


def test_every_attempt_is_in_calls_and_an_unknown_cost_is_null(office, model):
    office.add()
    replies = iter([Refuse(503), "prose"])
    model.script = lambda asked: next(replies, None) or faithful(asked)
    summary = office.run()
    assert office.sql("SELECT outcome FROM calls") == [("server_error",), ("bad_reply",), ("ok",)]
    assert (summary.calls, summary.cost, office.sql("SELECT cost FROM runs")) == (3, None, [(None,)])

    priced = office.run(redo=True, input_price=2, output_price=10)
    assert priced.cost == pytest.approx((priced.prompt_tokens * 2 + priced.completion_tokens * 10) / 1e6)
    assert priced.cost > 0


def test_documents_that_always_fail_do_not_block_the_rest_night_after_night(office, model):
    office.add_many(5)
    model.script = lambda asked: Refuse(500) if re.search("Maker00[012]", asked.contract) else faithful(asked)
    assert office.run(concurrency=1, attempts=1).done == 0
    assert office.run(concurrency=1, attempts=1).done == 2


def test_403_for_one_contract_fails_it_alone_once_the_key_has_worked(office, model):
    office.add_many(3)
    model.script = lambda asked: Refuse(403, "blocked") if "Maker001" in asked.contract else faithful(asked)
    summary = office.run(concurrency=1)
    assert (summary.done, summary.failed, summary.stopped) == (2, 1, None)


def test_model_is_asked_again_once_pages_that_it_never_saw_can_be_read(office, monkeypatch):
    office.add()
    first_page = contract().partition("3. Law")[0]
    with monkeypatch.context() as patch:
        patch.setattr(
            ProcessPool, "read", lambda *_: Document(first_page, (0, len(first_page)), unread_pages=(2,))
        )
        office.run(pdf_reader="pypdf")
    assert office.facts("law") == [("not_found", None)]
    assert office.run().calls == 1
    assert office.record()["law"] == "Oregon"
