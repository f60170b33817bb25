"""Reads e-mail (.eml and Outlook's .msg) and MHTML, which is a web page saved in the form of an e-mail."""

import codecs
import email
import email.policy
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from email.message import EmailMessage
from io import BytesIO
from pathlib import Path
from typing import Any

from clausebook.documents.document import Document, Progress, ReadOptions, paragraph
from clausebook.documents.html import html_document
from clausebook.documents.plain_text import decode, read_text

_SHOWN_HEADERS = ("From", "To", "Cc", "Date", "Subject")
_LARGEST_LOGO = 700
"""In pixels, the longer side of a picture in a message's text that is taken for part of a signature."""

# Outlook's properties, by the numbers that name their streams.
_OUTLOOK_HEADERS = {"From": "0C1A", "To": "0E04", "Cc": "0E03", "Subject": "0037"}
_PLAIN_BODY, _HTML_BODY = "1000", "1013"
_CONTENT, _CONTENT_ID, _FILE_NAMES = "3701", "3712", ("3707", "3704", "3001")
_MOST_NESTED = 20


def read_email(path: Path, _options: ReadOptions, _progress: Progress) -> Document:
    message = parse(path.read_bytes())
    body = body_of(message, path.name)
    headers = "\n".join(f"{name}: {message[name]}" for name in _SHOWN_HEADERS if message[name])
    return replace(body, text="\n\n".join([*paragraph(headers), body.text.strip()]).strip())


def read_mhtml(path: Path, _options: ReadOptions, _progress: Progress) -> Document:
    return body_of(parse(path.read_bytes()), path.name)


def parse(data: bytes) -> EmailMessage:
    import olefile

    if data.startswith(olefile.MAGIC):
        with olefile.OleFileIO(BytesIO(data)) as file:
            return _from_outlook(file, file.root, [])
    return email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=email.policy.default)


def body_of(message: EmailMessage, name: str) -> Document:
    part: Any = message.get_body(("html", "plain"))
    if part is None:
        return Document("")
    data = part.get_payload(decode=True) or b""
    try:
        text = data.decode(part.get_content_charset("utf-8")).replace("\r\n", "\n")
    except (LookupError, UnicodeError):
        text = decode(data, name)
    return (
        html_document(text, name) if part.get_content_subtype() == "html" else Document(read_text(text).text)
    )


def attachments(message: Any) -> Iterator[tuple[str, bytes]]:
    """Each attached file, with its name. A forwarded message is one file."""
    for part in message.iter_parts() if message.get_content_maintype() == "multipart" else [message]:
        name, kind = part.get_filename(), part.get_content_maintype()
        if kind == "multipart":
            yield from attachments(part)
        elif part.get_content_type() == "message/rfc822":
            inner = part.get_payload(0)
            stem = (name or str(inner["Subject"] or "message").replace("/", "-")).removesuffix(".eml")
            yield f"{stem}.eml", inner.as_bytes(policy=inner.policy.clone(refold_source="none"))
        elif name or part.is_attachment() or kind not in ("text", "message"):
            data = part.get_payload(decode=True) or b""
            if not (kind == "image" and (part["Content-ID"] or not part.is_attachment()) and _is_logo(data)):
                yield name or f"attachment.{part.get_content_subtype()}", data


def _is_logo(data: bytes) -> bool:
    from PIL import Image

    with suppress(OSError, Image.DecompressionBombError), Image.open(BytesIO(data)) as image:
        return max(image.size) <= _LARGEST_LOGO or min(image.size) <= _LARGEST_LOGO / 3
    return False


def _from_outlook(file: Any, storage: Any, where: list[str]) -> EmailMessage:
    def raw(folder: list[str], number: str, kind: str) -> bytes:
        stream = [*folder, f"__substg1.0_{number}{kind}"]
        return bytes(file.openstream(stream).read()) if file.exists(stream) else b""

    def text(folder: list[str], number: str) -> str:
        narrow = raw(folder, number, "001E")
        return (
            decode(narrow)
            if narrow
            else raw(folder, number, "001F").decode("utf-16-le", "replace").strip("\0")
        )

    message = EmailMessage()
    for header, number in _OUTLOOK_HEADERS.items():
        if words := " ".join(text(where, number).split()):
            # Outlook keeps names there, which are no addresses.
            message[header] = words if header == "Subject" else '"{}"'.format(words.replace('"', "'"))
    if html := raw(where, _HTML_BODY, "0102"):
        message.set_content(decode(html), "html")
    else:
        message.set_content(text(where, _PLAIN_BODY))
    for entry in sorted(storage.kids, key=lambda each: each.name):
        if not entry.name.startswith("__attach"):
            continue
        folder = [*where, entry.name]
        name = " ".join(
            next(filter(None, (text(folder, each) for each in _FILE_NAMES)), "attachment").split()
        )
        nested = entry.kids_dict.get(f"__substg1.0_{_CONTENT}000d")
        if nested and len(where) < 2 * _MOST_NESTED:
            message.add_attachment(_from_outlook(file, nested, [*folder, nested.name]), filename=name)
        elif not (text(folder, _CONTENT_ID) and _is_logo(raw(folder, _CONTENT, "0102"))):
            message.add_attachment(
                raw(folder, _CONTENT, "0102"), "application", "octet-stream", filename=name
            )
    return message
