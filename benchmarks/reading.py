"""Measures the readers: `python -m benchmarks.reading DATA [speed] [growth] [formats] [agreement]`."""

import argparse
import re
import resource
import subprocess
import sys
import textwrap
import time
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from pathlib import Path
from tempfile import TemporaryDirectory

import pypdfium2

from clausebook.documents.document import ReadOptions
from clausebook.documents.formats import read
from clausebook.documents.libreoffice import libreoffice
from clausebook.errors import ClausebookError
from clausebook.pipeline.discover import walk
from clausebook.process_pool import ProcessPool
from clausebook.text.passages import passages

NO_OCR = ReadOptions(ocr=False)
NUMBER = re.compile(r"(?:\d+(?:\.\d+)*\.?|\(?\w{1,4}\)|[A-Za-z]\.)(?=\s)|第.{1,3}[条章]|.{1,3}、|（.{1,3}）")
CLAUSE = (
    "The Supplier shall deliver batch {0} to the site that the Customer names, within thirty days of the "
    "order, and shall bear the cost of carriage, packing and insurance until the Customer has signed for it."
)
CLAUSES_A_PAGE = 10


def speed(data: Path) -> None:
    """CPU time against bare pdfium, file by file in turn, so that both meet the same load."""
    files = [path for folder in ("kleister-nda", "cuad") for path in (data / folder / "pdf").iterdir()]
    bare = ours = pages = 0.0
    for path in files:
        started = time.process_time()
        with pypdfium2.PdfDocument(path) as pdf:
            pages += len([page.get_textpage().get_text_range() for page in pdf])
        between = time.process_time()
        read(path, NO_OCR)
        bare, ours = bare + between - started, ours + time.process_time() - between
    print(f"{len(files)} PDFs, {pages:.0f} pages: pdfium {bare:.1f} s, read {ours:.1f} s, {ours / bare:.2f}x")


def growth(_: Path) -> None:
    """Best time of three and peak memory to read and cut 100 and 1,000 pages, each in a fresh process."""
    from benchmarks.reading import cost  # Workers import by name, and this module runs as __main__.

    with TemporaryDirectory() as folder:
        for suffix, write in ((".pdf", _write_pdf), (".docx", _write_docx), (".txt", _write_text)):
            costs = []
            for pages in (1, 100, 1000):
                write(path := Path(folder, f"{pages}{suffix}"), pages)
                with ProcessPool(1) as workers:
                    costs.append(workers.call(cost, path, path.with_stem("1"), timeout=600))
            (_, idle), (short_time, short_peak), (long_time, long_peak) = costs
            print(
                f"{suffix}: 100 pages {short_time:.2f} s, +{short_peak - idle:.0f} MB; "
                f"1,000 pages {long_time:.2f} s, +{long_peak - idle:.0f} MB; "
                f"{long_time / short_time:.1f}x the time"
            )


def cost(path: Path, warm_up: Path) -> tuple[float, float]:
    read(warm_up, NO_OCR)
    times = []
    for attempt in range(3):
        started = time.process_time()
        # Passages are cached by text, so each attempt's differs by a space.
        passages(read(path, NO_OCR).text + " " * attempt)
        times.append(time.process_time() - started)
        if attempt == 0:
            peak = _peak_megabytes()
    return min(times), peak


def _peak_megabytes() -> float:
    if sys.platform == "linux":  # Its ru_maxrss starts from the parent's.
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2


def formats(data: Path) -> None:
    """What becomes of each file, without OCR."""
    for entry in walk(data / "formats"):
        if entry.path.suffix != ".native":
            try:
                document = read(entry.path, NO_OCR)
                print(f"read     {entry.path.name}: {len(document.text):,} characters", *document.notes)
            except ClausebookError as error:
                print(f"refused  {error}")


def agreement(data: Path) -> None:
    """Words against pandoc's expected readings, and clause numbers against LibreOffice's."""
    for path in sorted((data / "formats/pandoc-docx").glob("*.docx")):
        natives = sorted(path.parent.glob(f"{path.stem}*.native"), key=lambda each: len(each.name))
        native = next((each for each in natives if each.stem == f"{path.stem}_accept"), natives[0])
        strings = re.findall(r'Str "((?:[^"\\]|\\.)*)"', native.read_text())
        expected = Counter(re.findall(r"[A-Za-z]+|\d+", re.sub(r"\\\d+", " ", " ".join(strings))))
        found = Counter(re.findall(r"[A-Za-z]+|\d+", read(path).text))
        print(f"{native.name}: missing {list(expected - found)}, besides {list(found - expected)}")
    files = [path for name in ("uk-crown", "chinese") for path in (data / "formats" / name).glob("*.docx")]
    with TemporaryDirectory() as folder:
        command = [libreoffice() or "soffice", f"-env:UserInstallation={Path(folder).as_uri()}", "--headless"]
        command += ["--convert-to", "txt:Text (encoded):UTF8", "--outdir", folder, *map(str, files)]
        subprocess.run(command, check=True, capture_output=True)
        for path in sorted(files):
            theirs = _numbered(Path(folder, f"{path.stem}.txt").read_text(encoding="utf-8-sig"))
            ours = _numbered(read(path).text)
            steps = SequenceMatcher(None, theirs, ours, autojunk=False).get_opcodes()
            changes = [step for step in steps if step[0] != "equal"]
            same = len(theirs) - sum(end - start for _, start, end, _, _ in changes)
            print(f"{path.name}: {same} of LibreOffice's {len(theirs)} numbers, {len(ours)} in all")
            for _, start, end, our_start, our_end in changes[:10]:
                print("   ", theirs[start:end][:3], "->", ours[our_start:our_end][:3])


def _numbered(text: str) -> list[tuple[str, str]]:
    """Each number that opens a line, with the first letters after it."""
    lines = (line.replace("_", " ").strip() + " " for line in text.split("\n"))
    return [
        (found[0], "".join(filter(str.isalnum, line[found.end() :]))[:6].lower())
        for line in lines
        if (found := NUMBER.match(line))
    ]


def _clauses(pages: int) -> list[str]:
    return [f"{n // 99 + 1}.{n % 99 + 1} {CLAUSE.format(n)}" for n in range(pages * CLAUSES_A_PAGE)]


def _write_pdf(path: Path, pages: int) -> None:
    from reportlab.pdfgen.canvas import Canvas

    canvas, clauses = Canvas(str(path)), iter(_clauses(pages))
    for page in range(pages):
        canvas.drawString(72, 810, "Supply Agreement")
        for place in range(CLAUSES_A_PAGE):
            for row, line in enumerate(textwrap.wrap(next(clauses), 80)):
                canvas.drawString(72, 770 - 68 * place - 14 * row, line)
        canvas.drawString(280, 30, f"Page {page + 1}")
        canvas.showPage()
    canvas.save()


def _write_docx(path: Path, pages: int) -> None:
    from tests.documents.word import level, numbering, p, write_docx

    body = "".join(p(CLAUSE.format(n), (1, min(n % 99, 1))) for n in range(pages * CLAUSES_A_PAGE))
    write_docx(path, body, numbering=numbering(level(0, "%1."), level(1, "%1.%2")))


def _write_text(path: Path, pages: int) -> None:
    path.write_text("\n\n".join(textwrap.fill(clause, 80) for clause in _clauses(pages)))


def main() -> None:
    parts: dict[str, Callable[[Path], None]] = {
        part.__name__: part for part in (speed, growth, formats, agreement)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    for name in arguments.parts or parts:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
