"""Makes workspace.tar.xz and surface.json, with the release and never with today's code.

Install commit e72bdbf in a checkout of its own. Then, from the top of this one:

    THAT_CHECKOUT/.venv/bin/python -m tests.released.make
"""

import json
import os
import shutil
import tarfile
import tempfile
from pathlib import Path

import docx
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate

from tests.office import FIELDS, contract, faithful
from tests.released.surface import SNAPSHOT, describe
from tests.released.workspace import (
    ARCHIVE,
    MADE_IN,
    Installation,
    model_at_the_stored_address,
    model_flags,
    unpack,
)

SAMPLES = Path(__file__).parents[2] / "data" / "contracts"


def write_contracts(at):
    at.offline.mkdir()
    for name in ("master-services-agreement.pdf", "master-services-amendment.docx"):
        shutil.copy(SAMPLES / name, at.offline)
    (at.offline / "alder.txt").write_text(contract("Alder Mills Ltd"), "utf-8")
    (at.offline / "broken.pdf").write_bytes(b"%PDF-1.7\n\0")

    at.paid.mkdir()
    (at.paid / "birchwood.txt").write_text(contract(), "utf-8")
    word = docx.Document()
    for paragraph in contract("Cedar Forge LLC", law="Texas").split("\n\n"):
        word.add_paragraph(paragraph.strip())
    word.save(at.paid / "cedar.docx")
    paragraphs = contract("Damson Works Ltd", law="Ontario").split("\n\n")
    style = getSampleStyleSheet()["BodyText"]
    SimpleDocTemplate(str(at.paid / "damson.pdf")).build([Paragraph(each, style) for each in paragraphs])
    at.own_schema.write_text(json.dumps({"type": "object", "properties": FIELDS}))


def work(at):
    at("pin", "Amounts exclude tax.")
    at("memory", "add", "Cedar Forge accepts invoices only through its portal.")
    at("run", at.offline, code=1)
    with model_at_the_stored_address(faithful) as model:
        at("run", at.paid, *model_flags(model))
        at("run", at.paid, f"--schema={at.own_schema}", *model_flags(model))
        model.script = lambda _: "Texas law governs it."
        at("ask", "Which law governs the Cedar contract?", "--conversation=audit", *model_flags(model))
    at("correct", "alder.txt", "governing_law", "Washington", "--who=Ada", "--why=A side letter changed it.")
    at("confirm", "cedar.docx", "law", "--who=Ada")
    (at.root / "results.json").write_text(json.dumps(at.results()))


def without_this_machine(member):
    if member.name.endswith((".holder", ".lock", ".turnstile")):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    os.environ["CLAUSEBOOK_EMBEDDER"] = "words"
    MADE_IN.mkdir()
    try:
        write_contracts(Installation(MADE_IN))
        work(Installation(MADE_IN))
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            archive.add(MADE_IN, ".", filter=without_this_machine)
    finally:
        shutil.rmtree(MADE_IN)
    with tempfile.TemporaryDirectory() as folder:
        SNAPSHOT.write_text(json.dumps(describe(unpack(Path(folder))), indent=1) + "\n")


if __name__ == "__main__":
    main()
