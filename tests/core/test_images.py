import io
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image

from iristeach import InputError
from iristeach.core.images import as_rgb, read_image, resize, resize_mask
from iristeach.data.listing import find_images
from iristeach.data.synthetic import Controls, render


@pytest.fixture(scope="module")
def rgb():
    return render(Controls(), size=(200, 150)).image


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6  # "turn a quarter clockwise to view"
    return exif.tobytes()


@pytest.mark.parametrize(
    ("name", "mode", "options", "tolerance"),
    [
        ("eye.PNG", "RGB", {}, 0),
        ("мой глаз 目.png", "RGBA", {}, 0),
        ("eye.bmp", "RGB", {}, 0),
        ("eye.tiff", "RGB", {"compression": "tiff_lzw"}, 0),
        ("eye.tif", "RGBA", {}, 0),
        ("cmyk.tif", "CMYK", {}, 0),
        ("eye.webp", "RGB", {"lossless": True}, 0),
        ("eye.JPG", "RGB", {"quality": 95, "progressive": True}, 2),
        ("cmyk.jpg", "CMYK", {"quality": 95}, 2),
        ("eye.HEIC", "RGB", {"quality": 95}, 2),
        ("eye.avif", "RGB", {"quality": 95}, 2),
        ("eye.jp2", "RGB", {}, 0),
        ("eye.ppm", "RGB", {}, 0),
        ("eye.tga", "RGB", {}, 0),
        ("eye.gif", "RGB", {}, 4),
        ("eye.mpo", "RGB", {"save_all": True, "append_images": [Image.new("RGB", (9, 9))]}, 3),
    ],
)
def test_ordinary_files_give_the_same_pixels(tmp_path, rgb, name, mode, options, tolerance):
    Image.fromarray(rgb).convert(mode).save(tmp_path / name, **options)
    assert cv2.absdiff(read_image(tmp_path / name), rgb).mean() <= tolerance
    assert find_images(tmp_path) == [tmp_path / name]


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "heic", "avif"])
def test_exif_rotation_is_undone(tmp_path, rgb, suffix):
    Image.fromarray(np.rot90(rgb)).save(tmp_path / f"eye.{suffix}", exif=turned())
    assert cv2.absdiff(read_image(tmp_path / f"eye.{suffix}"), rgb).mean() < 4
    with Image.open(tmp_path / f"eye.{suffix}") as picture:
        for _ in range(2):
            assert cv2.absdiff(as_rgb(picture), rgb).mean() < 4


@pytest.mark.parametrize("suffix", ["tif", "png", "webp"])
def test_alpha_does_not_darken_the_picture(tmp_path, rgb, suffix):
    picture = Image.fromarray(rgb)
    picture.putalpha(60)
    picture.save(tmp_path / f"eye.{suffix}", lossless=True)
    assert np.array_equal(read_image(tmp_path / f"eye.{suffix}"), rgb)


def test_deep_grey_heic(tmp_path, rgb):
    Image.fromarray(rgb[..., 0] * np.uint16(257)).save(tmp_path / "eye.heic", quality=95)
    assert cv2.absdiff(read_image(tmp_path / "eye.heic"), rgb[..., [0, 0, 0]]).mean() < 2


@pytest.mark.parametrize("bits", [8, 10, 12])
@pytest.mark.parametrize("suffix", [".png", ".tiff", ".pnm"])
def test_fewer_bits_stored_in_sixteen_are_read_with_a_word(tmp_path, rgb, bits, suffix):
    for picture in (rgb, rgb[..., :1]):
        deep = picture.astype(np.uint16) << (bits - 8)
        (tmp_path / f"eye{suffix}").write_bytes(cv2.imencode(suffix, deep[..., ::-1])[1])
        with pytest.warns(UserWarning, match=f"eye.*ambiguous.*read as {bits}-bit"):
            assert (read_image(tmp_path / f"eye{suffix}") == picture).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("factor", [256, 257])
def test_a_dark_picture_that_was_scaled_to_sixteen_bits_stays_dark(rgb, factor):
    assert np.array_equal(as_rgb(rgb // 20 * np.uint16(factor)), rgb // 20)


def test_deep_tiffs_that_would_be_misread_are_refused(tmp_path, rgb):
    deep = rgb * np.uint16(257)
    tifffile.imwrite(tmp_path / "a.tif", deep.T, photometric="rgb", planarconfig="separate")
    tifffile.imwrite(tmp_path / "b.tif", deep[..., 0], photometric="miniswhite")
    for name in "a.tif", "b.tif":
        with pytest.raises(InputError, match="planar or inverted"):
            read_image(tmp_path / name)


def test_a_float_tiff_is_read_or_called_what_it_is(tmp_path, rgb):
    Image.fromarray(np.float32(rgb[..., 0] / 255)).save(tmp_path / "unit.tif")
    assert (read_image(tmp_path / "unit.tif") == rgb[..., :1]).all()
    Image.fromarray(np.float32(rgb[..., 0])).save(tmp_path / "grey.tif")
    raw = [cv2.IMWRITE_TIFF_COMPRESSION, 1]
    (tmp_path / "colour.tif").write_bytes(cv2.imencode(".tif", np.float32(rgb), raw)[1])
    for name in "grey.tif", "colour.tif":
        with pytest.raises(InputError, match=f"{name}: .*floating-point"):
            read_image(tmp_path / name)


@pytest.mark.parametrize("mode", ["P", "1", "L", "LA"])
def test_palette_and_grey_files_agree_with_pillow(tmp_path, rgb, mode):
    picture = Image.fromarray(rgb).convert(mode)
    picture.save(tmp_path / "eye.png")
    assert np.array_equal(read_image(tmp_path / "eye.png"), picture.convert("RGB"))


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
def test_sixteen_bit_files(tmp_path, rgb, suffix):
    for picture in (rgb, rgb[..., :1]):
        data = cv2.imencode(suffix, picture[..., ::-1] * np.uint16(257))[1]
        (tmp_path / f"eye{suffix}").write_bytes(data)
        assert (read_image(tmp_path / f"eye{suffix}") == picture).all()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP", "TIFF", "WEBP", "HEIF", "AVIF", "GIF"])
@pytest.mark.parametrize("share", [0.02, 0.6])
def test_truncated_files_are_refused(tmp_path, rgb, kind, share):
    Image.fromarray(rgb).save(whole := io.BytesIO(), kind)
    (tmp_path / "cut").write_bytes(whole.getvalue()[: int(whole.tell() * share)])
    with pytest.raises(InputError, match=r"cut: .*damaged"):
        read_image(tmp_path / "cut")


def test_other_bad_files_are_named_with_their_cause(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_bytes(b"Dear all,")
    (tmp_path / "live.jpg").write_bytes(b"\0\0\0\x14ftypqt  " + bytes(40))
    (tmp_path / "clip.webm").write_bytes(b"\x1aE\xdf\xa3" + bytes(40))
    Image.new("RGB", (160, 120)).save(tmp_path / "thumbnail.nef", "TIFF")
    causes = {"empty.jpg": "empty", "text.jpg": "not an image", "absent.jpg": "No such"}
    causes |= {"live.jpg": "a video", "clip.webm": "a video", "thumbnail.nef": "raw file"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_image(tmp_path / name)


def black_png(side):
    def chunk(kind, data):
        return struct.pack(">I4s", len(data), kind) + data + zlib.crc32(kind + data).to_bytes(4)

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(bytes((side // 8 + 1) * side), 1))
    return b"\x89PNG\r\n\x1a\n" + header + rows + chunk(b"IEND", b"")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a memory cap")
@pytest.mark.parametrize(
    ("kind", "side", "cause"),
    [
        ("png", 12_000, "larger than the limit of 120 megapixels"),
        ("png", 24_000, "larger than the limit of 120 megapixels"),
        ("png", 10_000, "too large for the memory"),
        ("jpeg", 7_000, "too large for the memory"),
    ],
)
def test_a_huge_picture_is_refused_with_its_cause(tmp_path, kind, side, cause):
    if kind == "png":
        (tmp_path / "huge").write_bytes(black_png(side))
    else:
        Image.new("L", (side, side)).save(tmp_path / "huge", kind)
    script = """
import resource
from iristeach.core.images import read_image
from iristeach.data.listing import find_images
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 100_000_000,) * 2)
read_image("huge")
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert f"huge: {cause}".encode() in run.stderr.splitlines()[-1]


def test_arrays_of_other_kinds(rgb):
    alpha = np.full(rgb.shape[:2], 255, np.uint8)
    for array in (rgb / 255, np.float32(rgb / 255), rgb * np.uint16(257), np.dstack([rgb, alpha])):
        assert np.array_equal(as_rgb(array), rgb)
    assert np.array_equal(as_rgb(rgb[..., 0]), rgb[..., [0, 0, 0]])
    assert np.array_equal(as_rgb(Image.fromarray(rgb)), rgb)
    assert np.array_equal(as_rgb(Image.fromarray(rgb).convert("CMYK")), rgb)  # no RGBA
    assert np.array_equal(as_rgb((rgb * np.uint16(257)).astype(">u2")), rgb)


@pytest.mark.parametrize(
    "array",
    [
        None,
        np.zeros(9, np.uint8),
        np.zeros((0, 9, 3), np.uint8),
        np.zeros((3, 90, 90), np.uint8),
        np.full((9, 9, 3), 200.0),
        np.full((9, 9, 3), np.nan),
        np.full((9, 9, 3), 200),
    ],
)
def test_ambiguous_arrays_are_refused(array):
    with pytest.raises(InputError, match="array"):
        as_rgb(array)


def test_resizing_keeps_proportions_and_edges():
    assert resize(np.zeros((30, 4000, 3), np.uint8), 400).shape == (3, 400, 3)
    mask = np.zeros((30, 40), bool)
    mask[:, 10:20] = True
    assert np.array_equal(resize_mask(mask, 160, 120), mask.repeat(4, 0).repeat(4, 1))
    assert np.array_equal(resize_mask(mask, 20, 15), mask[::2, ::2])
