"""Reads the MessagePack note that describes a code object's kernels."""

import io
from typing import Any

_UNSIGNED = {0xCC: 1, 0xCD: 2, 0xCE: 4, 0xCF: 8}
_SIGNED = {0xD0: 1, 0xD1: 2, 0xD2: 4, 0xD3: 8}
_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
# Tags that a length of so many bytes follows, and tags that hold the length in their low bits.
_LONG: dict[int, tuple[type, int]] = {
    0xD9: (str, 1),
    0xDA: (str, 2),
    0xDB: (str, 4),
    0xDC: (list, 2),
    0xDD: (list, 4),
    0xDE: (dict, 2),
    0xDF: (dict, 4),
}
_SHORT = dict[int, tuple[type, int]](
    {0x80 + n: (dict, n) for n in range(16)}
    | {0x90 + n: (list, n) for n in range(16)}
    | {0xA0 + n: (str, n) for n in range(32)}
)


def unpack(note: bytes) -> dict[str, Any]:
    return dict(_value(io.BytesIO(note)))


def _value(stream: io.BytesIO) -> Any:
    tag = stream.read(1)[0]
    if tag < 0x80 or tag >= 0xE0:
        return int.from_bytes([tag], signed=True)
    if tag in _CONSTANTS:
        return _CONSTANTS[tag]
    if width := _UNSIGNED.get(tag) or _SIGNED.get(tag):
        return int.from_bytes(stream.read(width), "big", signed=tag in _SIGNED)
    if tag in _SHORT:
        kind, length = _SHORT[tag]
    else:
        kind, width = _LONG[tag]
        length = int.from_bytes(stream.read(width), "big")
    if kind is str:
        return stream.read(length).decode()
    if kind is list:
        return [_value(stream) for _ in range(length)]
    return {_value(stream): _value(stream) for _ in range(length)}
