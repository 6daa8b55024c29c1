"""Takes an .ngx file apart, as Runtime/ArtifactFormat.h lays it out."""

import json
import struct
from pathlib import Path
from typing import NamedTuple


class Artifact(NamedTuple):
    metadata: dict
    code: bytes


def read_artifact(path):
    data = Path(path).read_bytes()
    metadata, metadata_size, code, code_size = struct.unpack_from("<16x4Q", data)
    return Artifact(json.loads(data[metadata:][:metadata_size]), data[code:][:code_size])
