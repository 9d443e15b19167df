"""From a TIFF's series and tags to Pictures."""

from typing import Any, BinaryIO

import tifffile
from PIL import Image
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from ...picture import Picture
from .. import Admit, Refusal, exif
from ..formats import Format
from . import georeference
from .ome import Ome
from .pixels import SeenPixels

ICC, XMP, GDAL_METADATA, GDAL_NODATA = 34675, 700, 42112, 42113
#: Document name, description, make, model, page name, date, artist and copyright.
TEXT_TAGS = (269, 270, 271, 272, 285, 306, 315, 33432)
UNITS = {1: "none", 2: "inch", 3: "cm", 4: "mm", 5: "um"}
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


def _exif(tif: Any, key: Any, file: BinaryIO) -> bytes | None:
    tags = Image.Exif()
    is_machine_written = tif.is_imagej or tif.is_ome or tif.is_shaped
    for code in TEXT_TAGS:
        if isinstance(text := key.tags.valueof(code), str) and not (code == 270 and is_machine_written):
            tags[code] = text.encode()
    if exif.EXIF_IFD in key.tags or exif.GPS_IFD in key.tags:
        file.seek(0)
        stored = Image.Exif()
        stored.load_from_fp(file)
        for code in stored.keys() & {exif.EXIF_IFD, exif.GPS_IFD}:
            tags[code] = {tag: value for tag, value in stored.get_ifd(code).items() if tag != 40965}
    return tags.tobytes() if tags else None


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


def _picture(tif: Any, index: int, series: Any, mask: Any, file: BinaryIO) -> Picture:
    key = series.keyframe
    value = key.tags.valueof
    # ImageJ's palettes only tint measurements for display.
    is_tinted = key.photometric == PHOTOMETRIC.PALETTE and tif.is_imagej
    colour = "grey" if is_tinted else _colour(key)
    pages, axes = _pages_and_axes(series)
    pixels = SeenPixels(series, pages, key.photometric == PHOTOMETRIC.PALETTE and not is_tinted, mask)
    extras: dict[str, Any] = {"compressed": key.compression != COMPRESSION.NONE, "tiled": key.is_tiled}
    if geo := {code: value(code) for code in georeference.TAGS if code in key.tags}:
        extras["geo"] = georeference.Georeference(geo)
    if GDAL_METADATA in key.tags:
        extras["gdal"] = value(GDAL_METADATA)
    if series.kind == "ome":
        extras["ome"] = Ome(tif.ome_metadata, index)
    elif series.kind == "imagej":
        extras["imagej"] = tif.imagej_metadata
    if is_tinted:
        extras["colormap"] = key.colormap
    if key.photometric == PHOTOMETRIC.MINISWHITE and pixels.dtype.kind != "u":
        extras["inverted"] = True
    unit = UNITS.get(key.resolutionunit, "none")
    has_resolution = (
        282 in key.tags and min(key.resolution) > 0 and (unit != "none" or key.resolution != (1, 1))
    )
    picture = Picture(
        pixels,
        axes + "YX" + ("S" if "C" in axes else "C") * (pixels.bands > 1),
        colour,
        alpha=mask is not None
        or key.extrasamples[-1:] in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,)),
        nodata=float(value(GDAL_NODATA).replace(",", ".")) if value(GDAL_NODATA) else None,
        icc=value(ICC),
        exif=_exif(tif, key, file),
        xmp=value(XMP).encode() if isinstance(value(XMP), str) else value(XMP),
        resolution=key.resolution if has_resolution else None,
        unit=unit,
        extras=extras,
    )
    return exif.upright(picture, value(exif.ORIENTATION))


def _series_in_order(tif: Any) -> list[Any]:
    """tifffile gathers like pages from all over a plain file; a document's must keep their order."""
    if tif.series[0].kind not in ("generic", "uniform"):
        return list(tif.series)
    tif.pages.useframes = False
    runs: list[list[Any]] = []
    previous = None
    for page in (tif.pages.get(index) for index in range(len(tif.pages))):
        if page.is_reduced and runs:
            continue
        kind = page.hash, page.resolution, page.tags.valueof(exif.ORIENTATION)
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
    pictures: list[Picture] = []
    for index, series in enumerate(every):
        key = series.keyframe
        if key.is_mask or (key.is_reduced and pictures):
            continue
        if series.kind == "ome" and any(page is None for page in series):
            raise Refusal("some of its planes lie in other files. Export the set as one OME-TIFF")
        admit(key.imagelength, key.imagewidth, series.size // max(key.size, 1))
        pictures.append(_picture(tif, index, series, masks.get((key.imagelength, key.imagewidth)), file))
    return pictures
