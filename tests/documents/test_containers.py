import json
import zipfile
from dataclasses import replace
from email.message import EmailMessage
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject

from clausebook.documents.containers import MAX_DEPTH, file_bytes, unpack
from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read
from clausebook.errors import UnreadableError
from clausebook.store import files
from clausebook.store.database import Database
from clausebook.store.files import FileStatus
from tests.documents import outlook
from tests.documents.printing import write_pdf
from tests.documents.word import p, write_docx
from tests.office import Office, contract, faithful

pytestmark = pytest.mark.long

TERMS = b"The term is two years."


def zipped(*members):
    with zipfile.ZipFile(data := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return data.getvalue()


def mail(body, *attached):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "ada@example.com", "bo@example.com", "已签署 signed"
    message.set_content(body)
    for name, content in attached:
        if isinstance(content, EmailMessage):
            message.add_attachment(content)
        else:
            message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


@pytest.fixture
def inside(tmp_path):
    """Writes a file, and gives the bytes or the problem of each file in it."""

    def inside(name, content, **limits):
        (tmp_path / name).write_bytes(bytes(content))
        (folder := tmp_path / "copies").mkdir(exist_ok=True)
        found = [
            each
            for each in unpack(tmp_path / name, folder, ReadOptions(**limits))
            if each.names or each.problem
        ]
        return {"/".join(f.names): f.problem or f.only_holds_files or f.copy.read_bytes() for f in found}

    return inside


def test_files_are_found_at_every_depth_and_can_be_opened_by_their_paths(inside, tmp_path):
    letter = bytes(mail("See the attachment.", ("合同.zip", zipped(("a.txt", TERMS))), ("smime.p7s", b"0")))
    room = zipped(("Word/b.txt", b"B"), ("__MACOSX/._b.txt", b"0"), ("empty/", b""), ("mail/1.eml", letter))
    assert inside("room.zip", room) == {
        "Word/b.txt": b"B",
        "mail/1.eml": letter,
        "mail/1.eml/合同.zip": True,
        "mail/1.eml/合同.zip/a.txt": TERMS,
    }
    assert file_bytes(tmp_path / "room.zip/mail/1.eml/合同.zip/a.txt") == TERMS
    assert file_bytes(tmp_path / "room.zip/mail/1.eml") == letter
    assert file_bytes(tmp_path / "room.zip") == room
    for gone in ("room.zip/c.txt", "c.txt", "room.zip/../room.zip/Word/b.txt"):
        with pytest.raises(UnreadableError, match=r"^.\.txt (is no longer in|cannot be opened)"):
            file_bytes(tmp_path / gone)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["..", "/", "\\", "a", "a.txt", "C:", " "]), max_size=4),
        min_size=1,
        max_size=5,
    )
)
def test_any_names_give_distinct_paths_under_the_outer_file_and_write_nowhere_else(tmp_path_factory, pieces):
    root = tmp_path_factory.mktemp("names")
    (root / "a.zip").write_bytes(zipped(*(("".join(name) + "x", str(at)) for at, name in enumerate(pieces))))
    (root / "copies").mkdir()
    _, *inner = unpack(root / "a.zip", root / "copies", ReadOptions())
    assert {*root.rglob("*")} == {root / "a.zip", root / "copies", *(each.copy for each in inner)}
    assert [int(file_bytes(root.joinpath("a.zip", *each.names))) for each in inner] == [*range(len(pieces))]
    assert not any(".." in each.names for each in inner)


def test_chinese_names_from_windows_are_decoded(inside):
    name = "采购合同与补充协议.txt".encode("gbk")
    assert inside("a.zip", zipped(("x" * len(name), TERMS)).replace(b"x" * len(name), name)) == {
        "采购合同与补充协议.txt": TERMS
    }


def test_limits_count_all_depths_together(inside):
    three = zipped(*((f"{at}.txt", bytes(400_000)) for at in range(3)))
    twice = zipped(("a.zip", three), ("b.zip", three))
    assert len(inside("all.zip", twice)) == 8
    assert "all.zip holds more than the limit of 7 files" in inside("all.zip", twice, max_inner_files=7)[""]
    assert "all.zip unpacks to more than the limit of 2 MB" in inside("all.zip", twice, max_inner_mb=2)[""]
    found = inside("all.zip", zipped(("big.txt", bytes(3_000_000)), ("a.txt", TERMS)), max_file_mb=1)
    assert found == {
        "big.txt": "big.txt unpacks to 3 MB, and the limit is 1 MB. Split it up.",
        "a.txt": TERMS,
    }
    deep = zipped(("a.txt", TERMS))
    for _ in range(MAX_DEPTH):
        deep = zipped(("in.zip", deep))
    assert "in.zip holds files deeper than the limit of 5" in inside("a.zip", deep)["/".join(["in.zip"] * 5)]


def test_damaged_or_locked_member_costs_only_itself(inside):
    data = bytearray(zipped(("bad.txt", TERMS * 9), ("locked.txt", TERMS), ("good.txt", TERMS)))
    data[40] ^= 0xFF
    data[data.rindex(b"locked.txt") - 38] |= 1
    found = inside("a.zip", data)
    assert found["bad.txt"].startswith("bad.txt seems damaged")
    assert found["locked.txt"].startswith("locked.txt is in a password-protected archive")
    assert found["good.txt"] == TERMS


def test_email_gives_its_own_words_and_its_attachments_but_not_its_logo(inside, tmp_path):
    message = mail("We agree to extend.", ("a.txt", TERMS), ("a.txt", b"B"), ("", mail("", ("c.txt", b"C"))))
    for name, size in (("logo.png", (200, 60)), ("page.png", (900, 1200))):
        Image.new("1", size).save(picture := BytesIO(), "PNG")
        message.add_attachment(picture.getvalue(), "image", "png", filename=name, disposition="inline")
    assert [*inside("a.eml", message)] == [
        "a.txt",
        "a (2).txt",
        "已签署 signed.eml",
        "已签署 signed.eml/c.txt",
        "page.png",
    ]
    assert read(tmp_path / "a.eml").text.endswith("Subject: 已签署 signed\n\nWe agree to extend.")


def test_outlook_message_gives_the_same(inside, tmp_path):
    forwarded = outlook.message("Old", "See below.", ("b.txt", b"B" * 5000))
    data = outlook.compound(
        outlook.message("Signed", "请查收附件。", ("合同.txt", TERMS * 200), ("Old", forwarded))
    )
    found = inside("a.msg", data)
    assert (found["合同.txt"], found["Old.eml/b.txt"], len(found)) == (TERMS * 200, b"B" * 5000, 3)
    assert read(tmp_path / "a.msg").text == "Subject: Signed\n\n请查收附件。"


@pytest.mark.parametrize("is_portfolio", [False, True])
def test_pdf_keeps_its_own_page_unless_that_is_a_portfolios_cover(tmp_path, is_portfolio):
    writer = PdfWriter(clone_from=write_pdf(tmp_path / "a.pdf", ["The contract is inside."]))
    writer.add_attachment("terms.txt", TERMS)
    writer.add_attachment("Standard.joboptions", b"<<>>")
    if is_portfolio:
        writer.root_object[NameObject("/Collection")] = DictionaryObject()
    writer.write(tmp_path / "a.pdf")
    outer, inner = unpack(tmp_path / "a.pdf", tmp_path, ReadOptions())
    assert (outer.only_holds_files, inner.names, inner.copy.read_bytes()) == (
        is_portfolio,
        ("terms.txt",),
        TERMS,
    )


@pytest.mark.parametrize("name", ["a.doc", "a.mht", "inside.docx"])
def test_mhtml_is_read_as_its_web_page(tmp_path, name):
    page = EmailMessage()
    page["Subject"] = "Exported"
    page.set_content("<p>本合同有效期为两年。<p>Law: Wales", "html", charset="gb2312", cte="base64")
    page.add_related(b"GIF89a", "image", "gif")
    if name.endswith("docx"):
        write_docx(
            tmp_path / name, '<w:altChunk r:id="chunk.mht"/>' + p(""), files={"chunk.mht": bytes(page)}
        )
    else:
        (tmp_path / name).write_bytes(bytes(page))
    assert read(tmp_path / name).text == "本合同有效期为两年。\n\nLaw: Wales"


@pytest.fixture
def office(tmp_path, model):
    model.script = faithful
    office = Office(tmp_path, model)
    members = ("deals/a.txt", contract()), ("b.txt", contract(law="Texas")), ("fees.csv", "a,b")
    (office.folder / "room.zip").write_bytes(zipped(*members))
    return office


def rows(office):
    found = office.sql("SELECT path, status FROM documents")
    return {path.removeprefix(f"{office.folder}/"): status for path, status in found}


def test_each_inner_contract_has_a_row_and_is_paid_for_once(office):
    summary = office.run()
    assert (summary.done, summary.failed) == (2, 1)
    assert summary.failures[0].reason.startswith("fees.csv is not of a supported type")
    assert json.loads(office.sql("SELECT record FROM records WHERE name = 'b.txt'")[0][0])["law"] == "Texas"
    (office.folder / "room.zip").write_bytes(zipped(("deals/a.txt", contract())))
    assert office.run().calls == 0
    assert rows(office) == {
        "room.zip": "unpacked",
        "room.zip/deals/a.txt": "read",
        "room.zip/b.txt": "removed",
        "room.zip/fees.csv": "removed",
    }
    assert not (office.workspace.private / "unpacked").exists()


def test_archive_that_an_earlier_version_refused_is_billed_only_on_refresh(office):
    office.run(max_cost=None, model="offline", schema="contract")
    with Database(office.workspace) as database, database.transaction() as tx:
        (outer,) = files.files_named(tx, "room.zip", "")
        tx.run("DELETE FROM files")
        files.save_files(tx, [replace(outer, reader="1/pdfium/ocr", status=FileStatus.UNSUPPORTED)])
    for _ in range(2):
        assert office.run().calls == 0
        assert rows(office)["room.zip/b.txt"] == "pending"
    assert office.run(refresh=True).done == 2
