"""From the contents of an image file to its pixels, or to the true cause why there are none.

No one library reads every ordinary file rightly. Pillow reads the header and most formats. It
keeps only the top 8 of 16 bits in colour, and is three times slower on JPEG, so OpenCV reads those.
"""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath

import cv2
import numpy as np
import PIL.Image
import PIL.ImageFile
import PIL.ImageOps
import pillow_heif
from PIL.ExifTags import Base as Tag

from iristeach.core.errors import InputError

MAX_PIXELS = 120_000_000
"""Larger pictures are refused before they are decoded. A 108 MP phone camera fits."""

FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "HEIF", "TIFF", "WEBP", "AVIF", "JPEG2000", "TGA")
FOR_OPENCV = ("JPEG", "MPO", "JPEG2000", "PPM")
CAMERA_RAW = (".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2")
TIFF_PLANAR, TIFF_WHITE_IS_ZERO = 2, 0
NOT_READ = (
    "not an image that iristeach reads, or its header is damaged. "
    "From a video, a PDF or a floating-point colour TIFF, save the picture as PNG first"
)

pillow_heif.register_heif_opener(thumbnails=False)


@contextmanager
def opened(data: bytes, name: str) -> Iterator[PIL.ImageFile.ImageFile]:
    """Read a file's header. A failure to decode it inside the block becomes an `InputError`."""
    if not data:
        raise InputError(f"{name}: the file is empty")
    if PurePath(name).suffix.lower() in CAMERA_RAW:  # Pillow would give its thumbnail
        raise InputError(f"{name}: a camera's raw file; export it as JPEG or TIFF")
    with causes_named(name):
        try:
            with warnings.catch_warnings(action="ignore"):  # Pillow has a lower limit of its own
                picture = PIL.Image.open(io.BytesIO(data), formats=FORMATS)
        except PIL.UnidentifiedImageError:
            raise InputError(f"{name}: {NOT_READ}") from None
        check_size(picture.size)
        if _is_misread(picture):
            raise InputError(f"{name}: a 16-bit TIFF that is planar or inverted; save it as PNG")
        yield picture


@contextmanager
def causes_named(name: str) -> Iterator[None]:
    """Turn the decoders' many errors into an `InputError` that names the file and the cause."""
    try:
        yield
    except InputError:
        raise
    except PIL.Image.DecompressionBombError:
        limit = MAX_PIXELS // 10**6
        raise InputError(f"{name}: larger than the limit of {limit} megapixels") from None
    except Exception as error:
        if isinstance(error, MemoryError) or "memory" in str(error).lower():
            raise InputError(f"{name}: too large for the memory that is free") from None
        cause = "the image is truncated, damaged or in an unsupported format"
        raise InputError(f"{name}: {cause}") from error


def check_size(size: tuple[int, int]) -> None:
    """Stop at a picture of more than `MAX_PIXELS`, inside `causes_named`."""
    if size[0] * size[1] > MAX_PIXELS:
        raise PIL.Image.DecompressionBombError


def pixels(picture: PIL.ImageFile.ImageFile, data: bytes) -> np.ndarray:
    """Decode an `opened` file to an upright grey or RGB array, at the file's own depth."""
    deep_colour = len(picture.getbands()) > 1 and ";16" in str(picture.tile)
    if picture.format in FOR_OPENCV or deep_colour:
        flags = cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH
        decoded = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
        if decoded is not None:
            return cv2.cvtColor(decoded, cv2.COLOR_BGR2RGB, dst=decoded)
        # OpenCV does not say why it failed. Pillow will.
    stored = as_array(upright(picture))
    # A deep HEIF states its depth, and has been scaled to all 16 bits.
    deep_heif = picture.format == "HEIF" and stored.dtype != np.uint8
    return (stored >> 8).astype(np.uint8) if deep_heif else stored


def upright(picture: PIL.Image.Image) -> PIL.Image.Image:
    """Decode an `opened` file, and turn it as its orientation tag says."""
    PIL.ImageOps.exif_transpose(picture, in_place=True)
    return picture


def as_array(picture: PIL.Image.Image) -> np.ndarray:
    """Return a Pillow image of any mode as a grey, RGB or RGBA array."""
    if picture.mode in ("P", "PA"):
        picture = picture.convert("RGBA")
    elif picture.mode.split(";")[0] not in ("L", "I", "F", "RGB", "RGBA"):
        picture = picture.convert("RGB")
    return np.array(picture)


def orientation(data: bytes, name: str) -> int:
    """Return a file's EXIF orientation, from 1 (stored upright) to 8."""
    with opened(data, name) as picture:
        return int(picture.getexif().get(Tag.Orientation, 1))


def _is_misread(picture: PIL.Image.Image) -> bool:
    """Say whether this is a kind of TIFF from which both libraries give wrong pixels."""
    tags = getattr(picture, "tag_v2", {})
    planar = tags.get(Tag.PlanarConfiguration) == TIFF_PLANAR and len(picture.getbands()) > 1
    inverted = tags.get(Tag.PhotometricInterpretation) == TIFF_WHITE_IS_ZERO
    return 16 in tags.get(Tag.BitsPerSample, ()) and (planar or inverted)
