import numpy as np
import pytest
import tifffile

from pictures import noisy, photo, scene, worst
from sparsesr import Upscaler, read, streaming, upscale, upscale_files
from sparsesr.io.tiff import writer

RGB = photo(40, 50)
STACK = np.uint16([[10 * noisy(scene(40, 50, page), sigma, page) for sigma in (2, 8)] for page in range(3)])


@pytest.fixture
def convert(tmp_path):
    """Writes a TIFF, runs it through the batch path, and opens the result."""

    def run(pixels, upscaler=None, **options):
        if pixels is not None:
            tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
        (result,) = upscale_files(tmp_path / "a.tif", tmp_path / "b.tif", upscaler)
        assert result.error is None
        opened.append(tifffile.TiffFile(tmp_path / "b.tif"))
        return opened[-1]

    opened = []
    yield run
    for file in opened:
        file.close()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byteorder": ">"},
        {"compression": "lzw", "predictor": True, "rowsperstrip": 7},
        {"tile": (16, 32), "compression": "zstd"},
        {"bigtiff": True},
    ],
)
@pytest.mark.parametrize("planar", [False, True])
def test_any_storage_gives_the_same_result(convert, options, planar):
    pixels = RGB * np.uint16(200)
    stored = np.moveaxis(pixels, -1, 0) if planar else pixels
    result = convert(stored, photometric="rgb", planarconfig="separate" if planar else "contig", **options)
    assert np.array_equal(result.asarray(), upscale(pixels, mode="rgb"))


@pytest.mark.parametrize("options", [{}, {"compression": "zlib", "rowsperstrip": 50}, {"tile": (64, 64)}])
def test_streaming_gives_the_whole_result(convert, monkeypatch, options):
    monkeypatch.setattr(streaming, "_MOST_HELD_BYTES", 0)
    monkeypatch.setattr(writer, "_BAND_BYTES", 1000)
    pixels = np.tile(STACK[:1], (1, 1, 8, 2))[0]
    result = convert(pixels, metadata={"axes": "CYX"}, **options)
    assert worst(result.asarray(), upscale(pixels, axes="CYX")) <= 1


def test_imagej_keeps_its_axes_and_scale(convert):
    metadata = {"axes": "ZCYX", "spacing": 1.5, "unit": "um", "Info": "µ notes"}
    result = convert(STACK, Upscaler(size=(120, 100)), imagej=True, resolution=(4, 4), metadata=metadata)
    assert (result.series[0].axes, result.pages.first.resolution) == ("ZCYX", (8, 12))
    assert {key: result.imagej_metadata[key] for key in ("spacing", "unit", "Info")} == {
        "spacing": 1.5,
        "unit": "um",
        "Info": "µ notes",
    }
    assert np.array_equal(result.asarray(), upscale(STACK, size=(120, 100), axes="ZCYX"))


def test_ome_keeps_all_its_images_and_their_scale(convert, tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif", ome=True) as file:
        file.write(
            STACK,
            metadata={
                "axes": "TCYX",
                "PhysicalSizeX": 0.3,
                "PhysicalSizeY": 0.3,
                "Channel": {"Name": ["GFP", "µ"]},
            },
        )
        file.write(RGB[:20], photometric="rgb")
    result = convert(None, Upscaler(3))
    assert [(series.axes, series.shape) for series in result.series] == [
        ("TCYX", (3, 2, 120, 150)),
        ("YXS", (60, 150, 3)),
    ]
    pixels = tifffile.xml2dict(result.ome_metadata)["OME"]["Image"][0]["Pixels"]
    assert (pixels["PhysicalSizeX"], pixels["Channel"][1]["Name"]) == (pytest.approx(0.1), "µ")
    assert np.array_equal(result.series[1].asarray(), upscale(RGB[:20], 3))


def test_a_documents_unlike_pages_keep_their_order(convert, tmp_path):
    pages = [RGB[..., 0], RGB[:30], RGB[..., 1], RGB[..., 2]]
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for page in pages:
            file.write(page, metadata=None)
    for written, page in zip(convert(None, Upscaler(noise=0)).pages, pages, strict=True):
        assert np.array_equal(written.asarray(), upscale(page, noise=0))
    with pytest.raises(ValueError, match="series="):
        read(tmp_path / "a.tif")
    assert read(tmp_path / "a.tif", series=1).pixels.shape == (30, 50, 3)


@pytest.mark.parametrize("is_point", [False, True])
@pytest.mark.parametrize("as_matrix", [False, True])
def test_the_maps_corners_stay_put(convert, is_point, as_matrix):
    def corners(page):
        if as_matrix:
            matrix = np.reshape(page.tags[34264].value, (4, 4))[:2, [0, 1, 3]]
        else:
            (dx, dy, _), (i, j, _, x, y, _) = page.tags[33550].value, page.tags[33922].value
            matrix = np.array([[dx, 0, x - i * dx], [0, -dy, y + j * dy]])
        return [matrix @ (i - is_point / 2, j - is_point / 2, 1) for i, j in ((0, 0), page.shape[::-1])]

    placing = (
        [(34264, "d", 16, (3, 1, 0, 500, 1, -3, 0, 900, *[0] * 7, 1))]
        if as_matrix
        else [(33550, "d", 3, (30, 20, 0)), (33922, "d", 6, (2, 3, 0, 500, 900, 0))]
    )
    tags = [*placing, (34735, "H", 8, (1, 1, 0, 1, 1025, 0, 1, 1 + is_point)), (42113, "s", 0, "-9999")]
    heights = np.where(RGB[..., 0] > 150, -9999, np.int16(RGB[..., 0]))
    result = convert(heights, Upscaler(size=(120, 100)), extratags=tags)
    with tifffile.TiffFile(result.filehandle.path.replace("b.tif", "a.tif")) as source:
        assert np.allclose(corners(result.pages.first), corners(source.pages.first), rtol=0, atol=1e-9)
    assert result.pages.first.nodata == -9999
    assert np.array_equal(result.asarray() == -9999, (heights == -9999).repeat(3, 0).repeat(2, 1))


def test_a_fourth_band_is_alpha_only_if_the_file_says_so(convert):
    result = convert(
        np.dstack([RGB, 0 * RGB[..., 0]]), Upscaler(noise=0), photometric="rgb", extrasamples=["unspecified"]
    )
    assert result.pages.first.extrasamples == (0,)
    assert np.array_equal(result.asarray()[..., 1], upscale(RGB[..., 1], noise=0))


def test_stored_forms_are_read_as_seen(tmp_path):
    def as_read(pixels, **options):
        tifffile.imwrite(tmp_path / "a.tif", pixels, **options)
        return read(tmp_path / "a.tif").pixels

    grey = RGB[..., 0]
    assert np.array_equal(as_read(grey > 120, photometric="miniswhite"), 255 * (grey <= 120))
    table = np.uint16([np.arange(256), np.arange(256)[::-1], np.zeros(256)]) * 257
    assert np.array_equal(as_read(grey, colormap=table), np.dstack([grey, 255 - grey, 0 * grey]))
    premultiplied = np.dstack([RGB // 3, np.full_like(grey, 85)])
    assert np.array_equal(
        as_read(premultiplied, photometric="rgb", extrasamples=["assocalpha"])[..., :3], RGB // 3 * 3
    )


@pytest.mark.parametrize(
    "options", [{}, {"imagej": True}, {"ome": True}, {"metadata": None, "compression": "zlib"}]
)
def test_a_truncated_stack_is_refused(tmp_path, options):
    tifffile.imwrite(path := tmp_path / "a.tif", STACK.reshape(6, 40, 50), **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(ValueError, match="truncated"):
        read(path)


@pytest.mark.parametrize("subifds", [0, 1])
def test_a_thumbnail_that_comes_first_is_not_the_picture(convert, tmp_path, subifds):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(RGB[::4, ::4], subfiletype=1, subifds=subifds, metadata=None)
        file.write(RGB, metadata=None)
    assert [page.shape for page in convert(None).pages] == [(80, 100, 3)]


def test_stated_axes_win_over_the_pages(convert):
    bands = np.moveaxis(STACK.reshape(6, 40, 50), 0, -1)
    assert np.array_equal(convert(bands, metadata={"axes": "YXC"}).asarray(), upscale(bands, axes="YXC"))


def test_captions_and_other_metadata_survive(convert):
    result = convert(
        STACK[:, 0],
        photometric="minisblack",
        description="my caption",
        metadata={"axes": "ZYX", "spacing": 2},
    )
    assert (result.series[0].axes, result.shaped_metadata[0]["spacing"]) == ("ZYX", 2)
    assert result.pages.first.description == "my caption"


def test_each_page_keeps_its_own_caption(convert, tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        for caption in ("one", "two"):
            file.write(RGB, description=caption, metadata=None)
    assert [page.description for page in convert(None).pages] == ["one", "two"]


def test_a_palettes_nodata_becomes_transparent(convert):
    indices, table = np.uint8(np.where(RGB[..., 0] > 120, 255, 1)), np.full((3, 256), 65535, np.uint16)
    result = convert(indices, Upscaler(model="nearest"), colormap=table, extratags=[(42113, "s", 0, "255")])
    assert np.array_equal(result.asarray()[::2, ::2, 3] == 0, indices == 255)
    assert 42113 not in result.pages.first.tags


@pytest.mark.parametrize("kind", ["imagej", "ome"])
def test_a_microscopes_palette_stays_a_tint(convert, kind):
    table = np.uint16([np.arange(256), np.zeros(256), np.zeros(256)]) * 257
    result = convert(RGB[..., 0], colormap=table, **{kind: True})
    assert (result.series[0].kind, result.series[0].shape) == (kind, (80, 100))
    assert np.array_equal(result.pages.first.colormap, table)


def test_alpha_before_other_bands_keeps_its_mark(convert):
    result = convert(
        np.dstack([RGB, RGB[..., :2]]), photometric="rgb", extrasamples=["unassalpha", "unspecified"]
    )
    assert result.pages.first.extrasamples == (2, 0)
