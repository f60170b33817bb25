"""What families cost: `python -m benchmarks.families_speed [FOLDER]`.

It links fictional archives of two sizes, in which one company is a party to every contract and a fifth of the files
are amendments. With a FOLDER of text files, it also times the check of whether a file is an amendment, against the
offline engine's reading of the same files.
"""

import argparse
import random
import time
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

from clausebook.documents import formats
from clausebook.documents.document import Document
from clausebook.extractors.offline.case import Case
from clausebook.extractors.schema import built_in
from clausebook.families.identity import Identity
from clausebook.families.links import links, to_bases
from clausebook.families.reading import CLOSING, Ends, identity_of
from clausebook.families.recitals import OPENING, recital_of
from clausebook.families.terms import Member

_US = "Quillfeather Stores LLC"
_TITLES = ("Supply Agreement", "Services Agreement", "Equipment Lease", "Software License Agreement")
_SYLLABLES = (
    "al",
    "bren",
    "cor",
    "dun",
    "el",
    "fen",
    "gar",
    "hol",
    "ith",
    "jor",
    "kel",
    "lum",
    "mor",
    "nor",
    "ost",
)


def _archive(size: int) -> list[Identity]:
    chance, files = random.Random(size), []
    names = [f"{''.join(chance.choices(_SYLLABLES, k=5)).title()} Ltd" for _ in range(size // 3)]
    for number in range(size * 4 // 5):
        other, title = chance.choice(names), chance.choice(_TITLES)
        day = date(2016, 1, 1) + timedelta(chance.randrange(3650))
        day = day.replace(day=1) if chance.random() < 0.5 else day
        text = f"{title}\n\nThis {title} is made on {day} between {_US} and {other}."
        files.append(Identity(f"{number}", f"{number}", "", title, day, (_US, other), text))
        if number % 4 == 0:
            later = day + timedelta(300)
            text = (
                f"AMENDMENT NO. 1\n\nThis Amendment is made on {later} between {_US} and {other}, "
                f"and amends the {title} dated {day}."
            )
            amendment = replace(files[-1], path=f"{number}a", text_sha=f"{number}a", day=later, preamble=text)
            files.append(replace(amendment, title="Amendment No. 1", recital=recital_of(text)))
    return files


def _linking(size: int) -> float:
    files, began = _archive(size), time.process_time()
    found = to_bases({each.path: each for each in files}, [*links(files, files)])
    took = time.process_time() - began
    right = sum(link.is_sure and link.path == f"{link.parent}a" for link in found)
    print(f"{size:,} files: {took:.2f} CPU s, {right:,} of {size // 5:,} amendments linked to their base")
    return took


def _checking(folder: Path) -> None:
    checked = read = 0.0
    documents: list[Document] = [formats.read(file) for file in sorted(folder.rglob("*.txt"))[::4]]
    for document in documents:
        text, case, began = document.text, Case(document), time.process_time()
        identity = identity_of(
            Member(Identity("", ""), "", "done"),
            Ends(text[:OPENING], text[-CLOSING:], len(text)),
            {},
            None,
            None,
        )
        if identity.keys and identity.recital:
            continue
        checked += time.process_time() - began
        began = time.process_time()
        for field in built_in("contract").fields:
            if field.name not in ("risks", "risk_level"):
                case.finding(field.name)
        read += time.process_time() - began
    print(
        f"Files that amend nothing: {checked:.2f} CPU s to check, {read:.2f} to read, ratio {checked / read:.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--sizes", type=int, nargs=2, default=[1000, 10_000])
    arguments = parser.parse_args()
    small, large = map(_linking, arguments.sizes)
    print(
        f"Time for each file, large over small: {large / small * arguments.sizes[0] / arguments.sizes[1]:.2f}"
    )
    if arguments.folder:
        _checking(arguments.folder)


if __name__ == "__main__":
    main()
