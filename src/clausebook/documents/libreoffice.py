"""Reads DOC, RTF and ODT by having LibreOffice save them as DOCX."""

import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import psutil

from clausebook.documents.document import MEGABYTE, Document, Progress, ReadOptions
from clausebook.documents.docx.body import docx_document
from clausebook.errors import UnreadableError, UnsupportedError

_INSTALLED_OFF_PATH = (
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
# A contract must not run macros, nor pull in the files and addresses that it links to.
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Writer/Content/Update", "Link", "2"),
)


def libreoffice() -> str | None:
    return next(filter(None, map(shutil.which, ("soffice", "libreoffice", *_INSTALLED_OFF_PATH))), None)


def read_doc(path: Path, options: ReadOptions, progress: Progress) -> Document:
    return _read_converted(path, "doc", options, progress)


def read_rtf(path: Path, options: ReadOptions, progress: Progress) -> Document:
    return _read_converted(path, "rtf", options, progress)


def read_odt(path: Path, options: ReadOptions, progress: Progress) -> Document:
    _check_unpacked_size(path, options)
    return _read_converted(path, "odt", options, progress)


def _read_converted(path: Path, suffix: str, options: ReadOptions, progress: Progress) -> Document:
    program = libreoffice()
    if program is None:
        raise UnsupportedError(
            f"{path.name} is in {suffix.upper()} format, which is read through LibreOffice. "
            "Install LibreOffice, or save the file as DOCX."
        )
    with TemporaryDirectory(prefix="clausebook-") as scratch:
        folder = Path(scratch)
        source = shutil.copyfile(path, folder / f"contract.{suffix}")
        # A profile of its own keeps clear of a LibreOffice that the user has open.
        profile = f"-env:UserInstallation={_profile(folder / 'profile').as_uri()}"
        command = [program, profile, "--headless", "--convert-to", "docx", "--outdir", scratch, str(source)]
        # Giving up a little before the worker would be killed lets the copies be cleared away.
        if not _finishes(command, 0.9 * options.max_seconds):
            raise UnreadableError(
                f"{path.name} took LibreOffice longer than the limit of {options.max_seconds:g} seconds. "
                "Save it as DOCX."
            )
        if not (converted := folder / "contract.docx").exists():
            raise UnreadableError(
                f"{path.name} could not be opened by LibreOffice: it is damaged or password-protected, "
                "or LibreOffice Writer is not installed. Save it as DOCX."
            )
        return docx_document(converted, path.name, options, progress)


def _check_unpacked_size(path: Path, options: ReadOptions) -> None:
    with ZipFile(path) as archive:
        size = sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml"))
    if size > options.max_unpacked_mb * MEGABYTE:
        raise UnreadableError(
            f"{path.name} unpacks to more than the limit of {options.max_unpacked_mb} MB. Split it up."
        )


def _profile(folder: Path) -> Path:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{group}"><prop oor:name="{name}">'
        f"<value>{value}</value></prop></item>"
        for group, name, value in _SETTINGS
    )
    (folder / "user").mkdir(parents=True)
    (folder / "user" / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>', encoding="utf-8"
    )
    return folder


def _finishes(command: list[str], seconds: float) -> bool:
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    finally:
        if process.poll() is None:
            # The program on the path is a launcher, and its child does the work.
            with suppress(psutil.Error):
                for child in psutil.Process(process.pid).children(recursive=True):
                    child.kill()
            process.kill()
            process.wait()
    return True
