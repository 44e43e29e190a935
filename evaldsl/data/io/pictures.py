"""Reads a picture, and converts it to a PNG or JPEG file that every report format can hold."""

from hashlib import sha256
from io import BytesIO
from typing import NamedTuple

from evaldsl.data.io.files import read_bytes
from evaldsl.data.io.sources import File
from evaldsl.diagnostics import Message, user_error
from evaldsl.runtime import limits
from evaldsl.runtime.process_state import ignore_warnings

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP")
_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp")
MAX_SIDE = 2400
"""More pixels than this add nothing on a printed page."""
MAX_WIDTH, MAX_HEIGHT = 440.0, 340.0
SCREEN_DPI = 96


class PictureFile(NamedTuple):
    content: bytes
    suffix: str
    width: float
    """The width in points that its resolution gives it, reduced if necessary to fit half a page."""
    sha256: str
    """The digest of the original file."""


def read_picture(file: File) -> PictureFile:
    from PIL import Image, ImageOps

    original = read_bytes(file.path, file.shown, limits.PICTURE_BYTES, _SUFFIXES)
    too_large = user_error(Message("content.too_many_pixels", file=file.shown, limit=limits.PICTURE_PIXELS))
    try:
        with ignore_warnings(), Image.open(BytesIO(original), formats=_FORMATS) as opened:
            if opened.width * opened.height > limits.PICTURE_PIXELS:
                raise too_large
            is_photo, dpi = opened.format in ("JPEG", "MPO"), opened.info.get("dpi", (0,))[0]
            picture: Image.Image = ImageOps.exif_transpose(opened)
            if picture.mode == "I;16":
                picture = picture.point(lambda level: level / 257)
            picture = picture.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        cause = Message("content.not_a_picture", file=file.shown)
        raise user_error(cause, Message("content.save_as_png")) from None
    natural = picture.width * 72 / max(SCREEN_DPI, float(dpi))
    width = min(natural, MAX_WIDTH, MAX_HEIGHT * picture.width / picture.height)
    # On a dark page, black lines on a transparent background could not be seen.
    page = Image.new("RGB", picture.size, "white")
    page.paste(picture, mask=picture)
    page.thumbnail((MAX_SIDE, MAX_SIDE))
    page.save(stream := BytesIO(), "JPEG" if is_photo else "PNG", quality=92)
    return PictureFile(stream.getvalue(), ".jpg" if is_photo else ".png", width, sha256(original).hexdigest())
