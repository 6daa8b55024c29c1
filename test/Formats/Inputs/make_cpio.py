"""Prints a cpio archive. Usage: make_cpio.py big|little MODEL.json NAME=HEX..."""

import struct
import sys
from pathlib import Path

order, model, *constants = sys.argv[1:]
records = [("f", Path(model).read_bytes())]
records += [(name, bytes.fromhex(data)) for name, data in (text.split("=") for text in constants)]
for name, data in [*records, ("TRAILER!!!", b"")]:
    words = [0o070707, *[0] * 9, len(name) + 1, *divmod(len(data), 1 << 16)]
    for part in [
        struct.pack(">13H" if order == "big" else "<13H", *words),
        name.encode() + b"\0",
        data,
    ]:
        # A pad byte may have any value.
        sys.stdout.buffer.write(part + b"?" * (len(part) % 2))
