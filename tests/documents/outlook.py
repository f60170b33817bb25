"""Builds small Outlook messages: a compound file whose every stream is padded past the size of a mini stream."""

import struct

_FREE, _END, _TABLE = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD


def message(subject, body, *attached):
    """Each of `attached` is a name with bytes, or with another message."""
    tree = {
        "__substg1.0_0037001F": subject.encode("utf-16-le"),
        "__substg1.0_1000001F": body.encode("utf-16-le"),
    }
    for at, (name, content) in enumerate(attached):
        stream = "__substg1.0_3701000D" if isinstance(content, dict) else "__substg1.0_37010102"
        tree[f"__attach_version1.0_#{at:08X}"] = {
            "__substg1.0_3707001F": name.encode("utf-16-le"),
            stream: content,
        }
    return tree


def compound(tree):
    sectors, table, entries = [b""], [_TABLE], []

    def store(data):
        first, count = len(sectors), -(-len(data) // 4096)
        sectors.extend(data[at * 4096 : (at + 1) * 4096] for at in range(count))
        table.extend([*range(first + 1, first + count), _END])
        return first

    def add(name, content, kind, right):
        at, child, start, size = len(entries), _FREE, _END, 0
        entries.append(b"")
        if isinstance(content, dict):
            for key, value in content.items():
                child = add(key, value, 1 if isinstance(value, dict) else 2, child)
        else:
            start, size = store(content.ljust(4096, b"\0")), max(len(content), 4096)
        named = name.encode("utf-16-le")
        entries[at] = struct.pack(
            "<64sHBB3I36xIQ", named, len(named) + 2, kind, 1, _FREE, right, child, start, size
        )
        return at

    add("Root Entry", tree, 5, _FREE)
    listing = store(b"".join(entries))
    sectors[0] = struct.pack("<1024I", *table, *[_FREE] * (1024 - len(table)))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x9I109I", 0x3E, 4, 0xFFFE, 12, 6, 1, 1, listing, 0, 4096, _END, 0, _END, 0, 0, *[_FREE] * 108
    )
    return b"".join(sector.ljust(4096, b"\0") for sector in (header, *sectors))
