import io
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from pictures import photo, rms
from sparsesr import Picture, read, upscale, write

RGB = photo(20, 30)
DEEP = RGB * np.uint16(251)
PIXELS = {
    "grey": RGB[..., 0],
    "rgb": RGB,
    "rgba": np.dstack([RGB, RGB[..., 0]]),
    "grey16": DEEP[..., 0],
    "rgb16": DEEP,
    "float": np.float32(RGB[..., 0]),
}


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def camera_exif(orientation=1):
    exif = Image.Exif()
    exif.update({ExifTags.Base.Make: "Optics", ExifTags.Base.Orientation: orientation})
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.ISOSpeedRatings: 400}
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    return exif


@pytest.mark.parametrize(
    ("extension", "kinds"),
    [
        ("png", "grey rgb rgba grey16 rgb16"),
        ("tif", " ".join(PIXELS)),
        ("webp", "rgb rgba"),
        ("bmp", "grey rgb"),
        ("ppm", "grey rgb grey16 rgb16"),
    ],
)
def test_lossless_formats_give_the_pixels_back(extension, kinds):
    for kind in kinds.split():
        write(f"a.{extension}", PIXELS[kind])
        pixels = read(f"a.{extension}").pixels
        assert pixels.dtype == PIXELS[kind].dtype
        assert np.array_equal(pixels, PIXELS[kind])


@pytest.mark.parametrize("extension", ["jpg", "avif"])
def test_lossy_formats_default_to_high_quality(extension):
    write(f"a.{extension}", RGB)
    assert rms(read(f"a.{extension}").pixels, RGB) < 2.5


@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [
        ("a.jpg", "rgb16", "16-bit"),
        ("a.jpg", "rgba", "transparency"),
        ("a.png", "float", "float32"),
        ("a.gif", "rgb", "256"),
    ],
)
def test_a_format_that_cannot_hold_the_data_is_refused(name, kind, cause, scratch):
    with pytest.raises(ValueError, match=f"{name}: .*{cause}.* Write .tif"):
        write(name, PIXELS[kind])
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tif"])
def test_orientation_is_applied(orientation, extension):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(RGB).save(f"a.{extension}", exif=exif)
    with Image.open(f"a.{extension}") as image:
        assert np.array_equal(read(f"a.{extension}").pixels, ImageOps.exif_transpose(image))


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tif", "avif"])
def test_profile_exif_and_resolution_survive(extension):
    Image.fromarray(RGB).save("a.jpg", exif=camera_exif(6), icc_profile=b"profile" * 30, dpi=(100, 200))
    write(f"b.{extension}", upscale(read("a.jpg"), size=(90, 40)))
    assert read(f"b.{extension}").dpi == pytest.approx((400, 300), 1e-3)
    write("c.png", read(f"b.{extension}"))
    with Image.open("c.png") as image:
        exif = image.getexif()
        assert (image.size, image.info["icc_profile"]) == ((40, 90), b"profile" * 30)
        assert (exif[ExifTags.Base.Make], exif.get(ExifTags.Base.Orientation, 1)) == ("Optics", 1)
        assert exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.ISOSpeedRatings] == 400
        assert exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSLatitudeRef] == "N"


def test_no_resolution_is_invented():
    Image.fromarray(RGB).save("a.jpg", exif=camera_exif())
    assert read("a.jpg").dpi is None


def test_palettes_bits_and_transparency_are_expanded():
    paletted = Image.fromarray(RGB).quantize(8)
    paletted.save("a.png", transparency=2)
    assert np.array_equal(read("a.png").pixels[..., 3] == 0, np.asarray(paletted) == 2)
    Image.fromarray(RGB[..., 0] > 120).save("b.png")
    assert np.array_equal(read("b.png").pixels, 255 * (RGB[..., 0] > 120))


def test_deep_pgm_keeps_its_values_and_its_peak(scratch):
    (scratch / "a.pgm").write_bytes(b"P5\n# 12 34\n2 1\n1023\n" + struct.pack(">HH", 7, 1023))
    assert read("a.pgm").pixels.tolist() == [[7, 1023]]
    write("b.pgm", upscale(read("a.pgm"), 4))
    assert read("b.pgm").pixels.max() == 1023


def test_deep_avif_keeps_its_depth(scratch):
    (scratch / "a.avif").write_bytes(imagecodecs.avif_encode(DEEP >> 6, level=100, bitspersample=10))
    assert rms(read("a.avif").pixels, DEEP) < 64


def test_cmyk_stays_cmyk():
    write("a.jpg", Picture(PIXELS["rgba"], "YXC", "cmyk"))
    picture = read("a.jpg")
    assert (picture.colour, picture.mode) == ("cmyk", "bands")
    assert rms(picture.pixels, PIXELS["rgba"]) < 2.5


@pytest.mark.parametrize("extension", ["png", "webp"])
def test_animations_keep_their_frames_and_timing(extension):
    frames = [Image.fromarray(photo(20, 30, seed)) for seed in range(3)]
    frames[0].save("a.gif", save_all=True, append_images=frames[1:], duration=[30, 60, 90], loop=0)
    write(f"b.{extension}", upscale(read("a.gif")))
    picture = read(f"b.{extension}")
    assert (picture.pixels.shape, picture.extras["durations"]) == ((3, 40, 60, 3), [30, 60, 90])


@pytest.mark.parametrize("extension", ["png", "jpg", "tif", "webp", "bmp", "ppm", "avif"])
@pytest.mark.parametrize("kept", [0.02, 0.5, 0.9])
def test_a_truncated_file_is_named(extension, kept, scratch):
    write(path := scratch / f"a.{extension}", photo())
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match=f"a.{extension}: .*(truncated|not an image)"):
        read(path)


def test_a_huge_header_is_refused_with_the_way_out(scratch):
    Image.fromarray(RGB).save(data := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", 100_000, 100_000) + data.getvalue()[24:29]
    (scratch / "a.png").write_bytes(
        data.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + data.getvalue()[33:]
    )
    with pytest.raises(ValueError, match=r"too large \(100000 x 100000\).*max-pixels"):
        read("a.png")


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tif", "avif"])
def test_exif_text_keeps_its_bytes(extension, scratch):
    exif = camera_exif()
    exif[ExifTags.Base.Copyright] = "© Zoë".encode()
    Image.fromarray(RGB).save("a.jpg", exif=exif)
    write(f"b.{extension}", read("a.jpg"))
    write("c.png", read(f"b.{extension}"))
    assert "© Zoë".encode() in (scratch / "c.png").read_bytes()


@pytest.mark.parametrize(
    "block", [b"garbagegarbage", b"II*\0", b"II*\0\x08\0\0\0\x01\0\x1a\x01\x02\0\x03\0\0\0ab\0\0\0\0\0\0"]
)
@pytest.mark.parametrize("extension", ["png", "jpg"])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_exif_does_not_spoil_the_picture(block, extension):
    Image.fromarray(RGB).save(f"a.{extension}", exif=b"Exif\0\0" + block, dpi=(72, 72), quality=95)
    write("b.jpg", read(f"a.{extension}"))
    assert rms(read("b.jpg").pixels, RGB) < 4


def test_a_jpegs_comment_and_captions_survive(scratch):
    caption = b"\xff\xed\0\x20Photoshop 3.0\0" + b"8BIM\x04\x04\0\0\0\0\0\x04word"
    Image.fromarray(RGB).save("a.jpg", comment=b"with sparsesr by Ann", extra=caption)
    write("b.jpg", read("a.jpg"))
    assert all(part in (scratch / "b.jpg").read_bytes() for part in (caption, b"with sparsesr by Ann"))


def test_a_pillow_image_is_written_upright():
    Image.fromarray(RGB).save("a.png", exif=camera_exif(6))
    with Image.open("a.png") as image:
        write("b.png", upscale(image))
    assert read("b.png").size == (60, 40)


def test_a_mask_is_written_as_nan_or_refused():
    write("a.tif", np.ma.masked_greater(PIXELS["float"], 120))
    assert np.array_equal(np.isnan(read("a.tif").pixels), PIXELS["float"] > 120)
    with pytest.raises(ValueError, match="mask"):
        write("a.tif", np.ma.masked_greater(PIXELS["grey"], 120))


def test_a_transparent_grey_of_two_bits(scratch):
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", 4, 1, 2, 0, 0, 0, 0),
        b"tRNS\0\2",
        b"IDAT" + zlib.compress(b"\0\x1b"),
        b"IEND",
    ]
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    (scratch / "a.png").write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))
    assert read("a.png").pixels.tolist() == [[[0, 255], [85, 255], [170, 0], [255, 255]]]


@pytest.mark.parametrize("extension", ["png", "avif"])
def test_a_grey_animation(extension):
    frames = [Image.fromarray(RGB[..., band]) for band in range(3)]
    frames[0].save("a.png", save_all=True, append_images=frames[1:], duration=40)
    assert read("a.png").axes == "TYX"
    write(f"b.{extension}", read("a.png"))
    assert read(f"b.{extension}").extras["durations"] == [40] * 3
