"""Unpacks the zip that a Word or OpenDocument file is, within a limit and without its pictures."""

import io
import zipfile

from evaldsl.diagnostics import Message
from evaldsl.runtime import limits


def without_pictures(raw: bytes) -> io.BytesIO | Message:
    """Return a copy in which only the XML parts have content. A library can load all of it safely."""
    copy, bytes_left = io.BytesIO(), limits.DOCUMENT_XML_BYTES
    too_large = Message("lms.problem.unpacked", megabytes=limits.DOCUMENT_XML_BYTES // 1_000_000)
    with zipfile.ZipFile(io.BytesIO(raw)) as package, zipfile.ZipFile(copy, "w") as slim:
        if len(package.infolist()) > limits.DOCUMENT_PARTS:
            return too_large
        for name, info in {info.filename: info for info in package.infolist()}.items():
            content = b""
            if name.endswith((".xml", ".rels", "mimetype")):
                # zipfile bounds what it inflates only for these two methods.
                if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    return Message("lms.problem.compression")
                with package.open(info) as part:
                    content = part.read(bytes_left + 1)
            if (bytes_left := bytes_left - len(content)) < 0:
                return too_large
            is_manifest = name == "META-INF/manifest.xml"
            if name == "encrypted-package" or (is_manifest and b"encryption-data" in content):
                return Message("lms.problem.encrypted")
            slim.writestr(name, content)
    copy.seek(0)
    return copy
