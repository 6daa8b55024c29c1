"""Takes an .ngx file apart, as Runtime/ArtifactFormat.h lays it out."""

import json
import struct
from pathlib import Path
from typing import NamedTuple


class Artifact(NamedTuple):
    metadata: dict
    code: bytes
    device_code: bytes

    def get_images(self, image_format):
        """One for each part of the kernels."""
        return [
            self.device_code[image["offset"] :][: image["size"]]
            for part in self.metadata.get("deviceCode", [])
            for image in part["images"]
            if image["format"] == image_format
        ]


def read_artifact(path):
    data = Path(path).read_bytes()
    metadata, code, _, device_code = (
        data[offset : offset + size] for offset, size in struct.iter_unpack("<2Q", data[16:80])
    )
    return Artifact(json.loads(metadata), code, device_code)
