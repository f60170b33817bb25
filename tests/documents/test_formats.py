import os
import subprocess
import textwrap
from dataclasses import replace
from pkgutil import resolve_name
from zipfile import ZipFile

import docx
import pytest

from clausebook.documents import formats
from clausebook.documents import libreoffice as office
from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read, reader_version, reader_versions
from clausebook.errors import UnreadableError, UnsupportedError, UsageError
from clausebook.pipeline.discover import walk
from tests.documents.printing import wrapped, write_pdf
from tests.documents.word import p, write_docx

CONTRACT = [
    "SUPPLY AGREEMENT",
    "1. The Supplier shall deliver the goods to the yard of Norwood Mills Limited in Leeds within thirty (30) "
    "days of each order that the Customer places, and shall keep them insured until then.",
    "2. The term is two years.",
]
NEEDS_LIBREOFFICE = pytest.mark.skipif(
    not (office.libreoffice() or os.environ.get("CI")), reason="needs LibreOffice"
)
RTF = rb"{\rtf1\ansi The term is two years.\par}"
ODF, ODT_TYPE = "urn:oasis:names:tc:opendocument:xmlns", "application/vnd.oasis.opendocument.text"
ODT = {
    "mimetype": ODT_TYPE,
    "META-INF/manifest.xml": f'<m:manifest xmlns:m="{ODF}:manifest:1.0">'
    f'<m:file-entry m:full-path="/" m:media-type="{ODT_TYPE}"/>'
    '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>',
    "content.xml": f'<o:document-content xmlns:o="{ODF}:office:1.0" xmlns:t="{ODF}:text:1.0"><o:body><o:text>'
    "<t:p>The term is two years.</t:p></o:text></o:body></o:document-content>",
}


def test_one_contract_gives_one_text_in_every_format(tmp_path):
    write_pdf(tmp_path / "a.PDF", [line for text in CONTRACT for line in (*wrapped(text), "")])
    write_docx(tmp_path / "docx named.doc", "".join(map(p, CONTRACT)))
    (tmp_path / "合同 'v1.2'").write_text("\n\n".join(textwrap.fill(text, 72) for text in CONTRACT))
    (tmp_path / "a.md").write_text("# " + "\n".join(CONTRACT))
    (tmp_path / "web page named.doc").write_text("<html><p>" + "<p>".join(CONTRACT))
    (tmp_path / "pdf named.txt").write_bytes((tmp_path / "a.PDF").read_bytes())
    assert [read(entry.path).text for entry in walk(tmp_path)] == ["\n\n".join(CONTRACT)] * 6


@pytest.mark.parametrize(
    ("name", "content", "error", "cause"),
    [
        ("a.pdf", b"", UnreadableError, "is empty"),
        ("a.txt", b" \n", UnreadableError, "holds no text"),
        ("a.pdf", b"<html>Please sign in</html>", UnreadableError, "is not a PDF file inside"),
        ("a.docx", b"PK\x03\x04 cut off", UnreadableError, "damaged or incomplete"),
        ("a.png", b"\x89PNG\r\n\x1a\n cut off", UnreadableError, "seems damaged"),
        (
            "a.docx",
            b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"),
            UnreadableError,
            "password-protected",
        ),
        ("a.csv", b"name,fee\n", UnsupportedError, "not of a supported type"),
        ("a.txt", bytes(range(256)), UnsupportedError, "not of a supported type"),
    ],
)
def test_bad_file_is_refused_by_name_and_cause(tmp_path, name, content, error, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(error, match=f"^{name} .*{cause}"):
        read(tmp_path / name)


def test_missing_and_oversized_files_and_archives_are_refused(tmp_path):
    with pytest.raises(UnreadableError, match=r"^a\.txt cannot be opened"):
        read(tmp_path / "a.txt")
    (tmp_path / "a.txt").write_bytes(b"a" * 2_100_000)
    with pytest.raises(UnreadableError, match="is 2 MB, and the limit for its type is 1 MB"):
        read(tmp_path / "a.txt", ReadOptions(max_file_mb=1))
    with ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.writestr("a.txt", "Terms.")
    with pytest.raises(UnsupportedError, match="A run reads the files inside it"):
        read(tmp_path / "all.zip")


def test_raising_one_formats_version_changes_the_version_of_its_files_alone(tmp_path, monkeypatch):
    write_pdf(tmp_path / "a.pdf", ["Terms."])
    write_docx(tmp_path / "b, a docx named.pdf", p("Terms."))
    (tmp_path / "c.txt").write_text("Terms.")
    (tmp_path / "d.docx").write_bytes(b"PK\x03\x04 cut off")
    paths, options = sorted(tmp_path.iterdir()), ReadOptions(ocr=False)
    monkeypatch.setattr(formats, "FORMATS", [replace(each, version=1) for each in formats.FORMATS])
    assert {reader_version(path, options) for path in paths} == {"1/pdfium/no-ocr"}
    before = reader_versions(options)

    raised = [replace(each, version=2) if each.name == "DOCX" else each for each in formats.FORMATS]
    monkeypatch.setattr(formats, "FORMATS", raised)
    assert [reader_version(path, options)[0] for path in paths] == ["1", "2", "1", "1"]
    assert reader_versions(options) == before | {"DOCX": "2/pdfium/no-ocr"}


@pytest.mark.parametrize("row", formats.FORMATS, ids=lambda row: row.name)
def test_every_format_names_a_reader_that_exists(row):
    assert callable(resolve_name("clausebook.documents." + row.reader.format(pdf_reader="pdfium")))


def test_without_libreoffice_the_reason_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(office, "libreoffice", lambda: None)
    (tmp_path / "a.doc").write_bytes(RTF)
    with pytest.raises(UnsupportedError, match=r"^a\.doc is in RTF format.*Install LibreOffice"):
        read(tmp_path / "a.doc")


@pytest.mark.long
@NEEDS_LIBREOFFICE
@pytest.mark.parametrize("suffix", ["doc", "odt", "rtf"])
def test_older_formats_are_read_through_libreoffice(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    if suffix == "rtf":
        path.write_bytes(RTF)
    elif suffix == "odt":
        with ZipFile(path, "w") as archive:
            for name, content in ODT.items():
                archive.writestr(name, content)
    else:
        source = docx.Document()
        source.add_paragraph("The term is two years.")
        source.save(tmp_path / "a.docx")
        converted(tmp_path, suffix)
    document = read(path)
    assert (document.text, document.pages) == ("The term is two years.", None)


@pytest.mark.long
@NEEDS_LIBREOFFICE
@pytest.mark.parametrize("suffix", ["doc", "odt", "rtf", "pdf"])
def test_numbers_tables_marks_and_chinese_come_through_libreoffice(tmp_path, suffix):
    source = docx.Document()
    source.add_paragraph("本合同有效期为两年。")
    price = source.add_paragraph("The price is $48,000", style="List Number")
    price.add_run("1").font.superscript = True
    price.add_run(" or $95,000").font.color.rgb = docx.shared.RGBColor(255, 255, 255)
    for cell, words in zip(source.add_table(1, 2).rows[0].cells, ("Law", "Wales"), strict=True):
        cell.text = words
    source.add_paragraph("Signed.")
    source.save(tmp_path / "a.docx")
    document = read(converted(tmp_path, suffix))
    assert (
        " ".join(document.text.split()) == "本合同有效期为两年。 1. The price is $48,000[1] Law Wales Signed."
    )
    assert "hidden text" in document.notes[0].lower()


def converted(folder, suffix):
    profile = f"-env:UserInstallation={(folder / 'office').as_uri()}"
    command = [office.libreoffice() or "soffice", profile, "--headless", "--convert-to", suffix, "a.docx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / f"a.{suffix}"


def found(root, **settings):
    return {entry.path.relative_to(root).as_posix(): entry.problem for entry in walk(root, **settings)}


def test_nested_files_are_found_in_order_without_litter_or_the_workspace(tmp_path):
    wanted = ['a/b/合同 "1".pdf', "a/z.txt", "b.docx"]
    for name in (*wanted, "~$b.docx", "a/.DS_Store", "a/._z.txt", "__MACOSX/b.docx", "work/results.duckdb"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert list(found(tmp_path, skip=[tmp_path / "a/../work", tmp_path / "absent"])) == wanted
    assert [entry.path for entry in walk(tmp_path / "b.docx")] == [tmp_path / "b.docx"]
    with pytest.raises(UsageError, match="does not exist"):
        walk(tmp_path / "absent")


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_are_followed_once_and_what_cannot_be_read_gets_an_entry(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real/a.txt").touch()
    for name, target in (("alias", "real"), ("real/up", ".."), ("gone.pdf", "nowhere"), ("self", "self")):
        (tmp_path / name).symlink_to(target)
    os.mkfifo(tmp_path / "pipe.pdf")
    entries = found(tmp_path)
    assert list(entries) == ["gone.pdf", "pipe.pdf", "real/a.txt", "self"]
    assert "broken link" in entries["gone.pdf"]
    assert "broken link" in entries["self"]
    assert "pipe" in entries["pipe.pdf"]
    assert entries["real/a.txt"] is None
    with pytest.raises(UnreadableError, match="not a regular file"):
        read(tmp_path / "pipe.pdf")
