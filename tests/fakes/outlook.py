"""Outlook's .msg: a compound file of sectors, in which each property of a message is a stream."""

import struct

_SECTOR, _MINI = 512, 64
_END, _NONE, _TABLE = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD


def msg(subject, body, attachments):
    """Small enough for one sector of each table."""
    root = _storage(32, {0x0037: subject, 0x1000: body})
    for number, (name, content) in enumerate(attachments.items()):
        root[f"__attach_version1.0_#{number:08X}"] = _storage(8, {0x3707: name, 0x3701: content})
    return _compound(root)


def _storage(header, properties):
    listed, streams = bytes(header), {}
    for tag, value in properties.items():
        kind, content = (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
        listed += struct.pack("<HHIII", kind, tag, 6, len(content), 0)
        streams[f"__substg1.0_{tag:04X}{kind:04X}"] = content
    return {"__properties_version1.0": listed, **streams}


def _compound(root):
    entries, mini, mini_table = [], bytearray(), []

    def enter(name, content, kind, sibling):
        entries.append(entry := {"name": name, "kind": kind, "sibling": sibling, "child": _NONE, "start": 0, "size": 0})
        number = len(entries) - 1
        if isinstance(content, dict):
            for inner, value in content.items():
                entry["child"] = enter(inner, value, 1 if isinstance(value, dict) else 2, entry["child"])
        else:
            entry.update(start=len(mini_table), size=len(content))
            mini_table.extend(_chain(len(mini_table), len(content), _MINI))
            mini.extend(_padded(content, _MINI))
        return number

    enter("Root Entry", root, 5, _NONE)
    entries[0].update(start=2, size=len(mini))
    directory = b"".join(_entry(**each) for each in entries)
    table = [_TABLE, _END, *_chain(2, len(mini), _SECTOR)]
    header = struct.pack("<16x5H10xII4x5I", 0x3E, 3, 0xFFFE, 9, 6, 1, len(table), 4096, 1, 1, _END, 0)
    table += _chain(len(table), len(directory), _SECTOR)
    sectors = (_numbers(table), _numbers(mini_table), _padded(mini, _SECTOR), _padded(directory, _SECTOR))
    return bytes.fromhex("d0cf11e0a1b11ae1") + header + _numbers([0], 109) + b"".join(sectors)


def _entry(name, kind, sibling, child, start, size):
    title = name.encode("utf-16-le")
    return struct.pack("<64sHBB3I36xIQ", title, len(title) + 2, kind, 1, _NONE, sibling, child, start, size)


def _chain(first, size, unit):
    return [*range(first + 1, first + -(-size // unit)), _END]


def _numbers(values, count=128):
    return struct.pack(f"<{count}I", *values, *[_NONE] * (count - len(values)))


def _padded(content, unit):
    return bytes(content) + bytes(-len(content) % unit)
