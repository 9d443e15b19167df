"""From a TIFF's series and tags to Pictures."""

from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np
import tifffile
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from ...picture import Picture
from .. import Admit, Refusal, as_picture, exif
from ..formats import Format
from . import georeference
from .imagej import ImageJ
from .ome import Ome
from .pixels import SeenPixels

ICC, XMP, IPTC, GDAL_METADATA, GDAL_NODATA = 34675, 700, 33723, 42112, 42113
#: The tags that TIFF shares with EXIF: names, description, make, model, date, artist, rating, copyright and
#: Windows's title to subject.
DESCRIPTION, PAGE_NAME = 270, 285
EXIF_TAGS = (269, DESCRIPTION, 271, 272, PAGE_NAME, 306, 315, 18246, 33432, *range(40091, 40096))
_ALPHAS = (EXTRASAMPLE.ASSOCALPHA, EXTRASAMPLE.UNASSALPHA)
UNITS = {1: "none", 2: "inch", 3: "cm", 4: "mm", 5: "um"}
_MACHINE_WRITTEN = ("ImageJ=", "SCIFIO=", "<", "{", "shape=")
_COLOURS = {
    PHOTOMETRIC.MINISWHITE: "grey",
    PHOTOMETRIC.MINISBLACK: "grey",
    PHOTOMETRIC.RGB: "rgb",
    PHOTOMETRIC.PALETTE: "rgb",
    PHOTOMETRIC.SEPARATED: "cmyk",
}


def _colour(key: Any) -> str:
    if key.photometric == PHOTOMETRIC.YCBCR and key.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG):
        return "rgb"  # the codec converts
    if key.photometric not in _COLOURS or key.dtype is None or key.dtype.kind == "c":
        kind = getattr(key.photometric, "name", key.photometric)
        raise Refusal(
            f"its {kind} samples of type {key.dtype} cannot be enlarged. Save it as grey, RGB or CMYK"
        )
    return _COLOURS[key.photometric]


def _exif(key: Any, file: BinaryIO) -> bytes | None:
    tags = {code: key.tags.valueof(code) for code in EXIF_TAGS if code in key.tags}
    if key.is_imagej or key.is_ome or key.is_shaped:
        captions = [
            text for text in (key.description, key.description1) if not text.startswith(_MACHINE_WRITTEN)
        ]
        tags[DESCRIPTION] = "".join(captions)
    tags = {
        code: exif.text(value) if isinstance(value, str) else value for code, value in tags.items() if value
    }
    if exif.EXIF_IFD in key.tags or exif.GPS_IFD in key.tags:
        file.seek(0)
        stored = Image.Exif()
        stored.load_from_fp(file)
        tags |= {code: value for code, value in exif.tags_of(stored).items() if isinstance(value, dict)}
    return exif.serialise(tags)


def _pages_and_axes(series: Any) -> tuple[tuple[int, ...], str]:
    """Letters that repeat or mean nothing become letters of their own."""
    key, shape = series.keyframe, series.shape
    named = [(axis, size) for axis, size in zip(series.axes, shape, strict=True) if axis not in "YXS"]
    count = series.size // key.size * key.imagedepth
    if tifffile.product(size for _, size in named) != count:
        named = [("Z", count)] * (count > 1)
    axes = ""
    for axis, _ in named:
        axes += (
            axis
            if axis not in axes + "IQ"
            else next(spare for spare in "ZTPRABDE" if spare not in axes + series.axes)
        )
    return tuple(size for _, size in named), axes


def _as_stated(picture: Picture, series: Any) -> Picture:
    """tifffile stores an array's last two axes as the page, even if its metadata names them otherwise."""
    stated = picture.extras.get("shaped", {}).get("axes", "")
    if not {"Y", "X"} <= set(stated) or picture.size == tuple(
        series.shape[series.axes.index(axis)] for axis in "YX"
    ):
        return picture
    turned = as_picture(np.reshape(picture.pixels, series.shape), series.axes, "bands")
    return replace(picture, pixels=turned.pixels, axes=turned.axes, colour="grey", alpha=False)


def _picture(tif: Any, index: int, series: Any, mask: Any, file: BinaryIO) -> Picture:
    key = series.keyframe
    value = key.tags.valueof
    # A microscope's palette only tints measurements for display.
    is_tinted = key.photometric == PHOTOMETRIC.PALETTE and (tif.is_imagej or tif.is_ome)
    is_paletted = key.photometric == PHOTOMETRIC.PALETTE and not is_tinted
    nodata = float(value(GDAL_NODATA).replace(",", ".")) if value(GDAL_NODATA) else None
    colour = "grey" if is_tinted else _colour(key)
    pages, axes = _pages_and_axes(series)
    pixels = SeenPixels(series, pages, is_paletted, nodata, mask)
    extras: dict[str, Any] = {"compressed": key.compression != COMPRESSION.NONE, "tiled": key.is_tiled}
    if geo := {code: value(code) for code in georeference.TAGS if code in key.tags}:
        extras["geo"] = georeference.Georeference(geo)
    if GDAL_METADATA in key.tags:
        extras["gdal"] = value(GDAL_METADATA)
    if series.kind == "ome":
        extras["ome"] = Ome(tif.ome_metadata, index)
    elif series.kind == "imagej":
        extras["imagej"] = ImageJ(tif.imagej_metadata)
    elif series.kind == "shaped":
        extras["shaped"] = tif.shaped_metadata[index]
    if IPTC in key.tags:
        file.seek(key.tags[IPTC].valueoffset)
        extras["tiff iptc"] = file.read(key.tags[IPTC].valuebytecount)
    if any(sample in _ALPHAS for sample in key.extrasamples[:-1]) and not pixels.adds_alpha:
        extras["extrasamples"] = key.extrasamples
    if is_tinted:
        extras["colormap"] = key.colormap
    if key.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind != "u":
        extras["inverted"] = True
    unit = UNITS.get(key.resolutionunit, "none")
    has_resolution = (
        exif.RESOLUTION_X in key.tags
        and min(key.resolution) > 0
        and (unit != "none" or key.resolution != (1, 1))
    )
    picture = Picture(
        pixels,
        axes + "YX" + ("S" if "C" in axes else "C") * (pixels.bands > 1),
        colour,
        alpha=pixels.adds_alpha or bool(key.extrasamples and key.extrasamples[-1] in _ALPHAS),
        nodata=None if is_paletted else nodata,
        icc=value(ICC),
        exif=_exif(key, file),
        xmp=value(XMP).encode() if isinstance(value(XMP), str) else value(XMP),
        resolution=key.resolution if has_resolution else None,
        unit=unit,
        extras=extras,
    )
    return exif.upright(_as_stated(picture, series), value(exif.ORIENTATION))


def _series_in_order(tif: Any) -> list[Any]:
    """tifffile gathers like pages from all over a plain file; a document's must keep their order."""
    if tif.series[0].kind not in ("generic", "uniform"):
        return list(tif.series)
    tif.pages.useframes = False
    runs: list[list[Any]] = []
    previous = None
    pages = [tif.pages.get(index) for index in range(len(tif.pages))]
    # Some cameras put a thumbnail in the list of pages, and the picture below it.
    pages = [each for page in pages for each in (page, *((page.pages or ()) if page.is_reduced else ()))]
    for page in [page for page in pages if not page.is_reduced] or pages:
        tags = (page.tags.valueof(code) for code in (exif.ORIENTATION, DESCRIPTION, PAGE_NAME))
        kind = page.hash, page.resolution, *tags
        if kind != previous or page.colormap is not None:
            runs.append([])
        runs[-1].append(page)
        previous = kind
    return [
        tifffile.TiffPageSeries(
            run,
            (len(run),) * (len(run) > 1) + run[0].shape,
            run[0].dtype,
            "I" * (len(run) > 1) + run[0].axes,
            kind="generic",
        )
        for run in runs
    ]


def _check_complete(tif: Any, file: BinaryIO) -> None:
    """tifffile only logs a chain of pages that breaks off, and reads on without the rest."""
    file.seek(tif.pages.next_page_offset)
    if file.read(tif.tiff.offsetsize).strip(b"\0"):
        raise EOFError("its list of pages breaks off")
    if (
        tif.is_imagej
        and tif.series[0].size
        < tif.imagej_metadata.get("images", 1) * tif.pages.first.size // tif.pages.first.samplesperpixel
    ):
        raise EOFError("it has fewer pages than it states")


def read(file: BinaryIO, row: Format, admit: Admit) -> list[Picture]:
    # Each file of a multi-file OME set is enlarged on its own.
    tif = tifffile.TiffFile(file, _multifile=False)
    _check_complete(tif, file)
    every = _series_in_order(tif)
    masks = {series.shape[-2:]: series for series in every if series.keyframe.is_mask}
    has_full_size = not all(series.keyframe.is_reduced for series in every)
    pictures: list[Picture] = []
    for index, series in enumerate(every):
        key = series.keyframe
        if key.is_mask or (key.is_reduced and has_full_size):
            continue
        if series.kind == "ome" and any(page is None for page in series):
            raise Refusal("some of its planes lie in other files. Export the set as one OME-TIFF")
        admit(key.imagelength, key.imagewidth, series.size // max(key.size, 1))
        pictures.append(_picture(tif, index, series, masks.get((key.imagelength, key.imagewidth)), file))
    return pictures
