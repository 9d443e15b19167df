"""The array interface."""

import copy
import math
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import calibration as measure
from ._native import Job, Progress, job
from .calibration import NOISE_KINDS, Calibration
from .checks import blur_kernel, number, one_of, whole_number
from .layout import MODES, MOST_SIDE, Layout, check_axes
from .model import Model
from .picture import Picture
from .plan import STAGES, Plan, Size, make_plan
from .sampling import is_masked, sample_array

MOST_SCALE = 16


@dataclass(frozen=True, init=False)
class Upscaler:
    """Enlarges and denoises images with fixed options. It is immutable, picklable and thread-safe.

    Parameters
    ----------
    scale : any factor from 1 to 16; sides round to nearest. It defaults to 2, or to a model's only scale.
    size : the exact (height, width) of the result, in place of `scale`.
    model : a built-in name, a path or a `Model`.
    noise : the standard deviation in the image's own units, for all bands or for each, or "auto".
    noise_kind : what a given noise is like: "white", "camera" or "jpeg".
    axes : a letter for each dimension, such as "ZYX". Without it, 2-D is YX and 3-D is YXC.
    mode : "rgb", "bgr", "rgba", "bgra", "grey-alpha" or "bands". Without it, only uint8 counts as colour.
    data_range : the span from black to white; 255 for uint8, and otherwise measured.
    nodata : a value that marks holes, as NaN always does.
    constrain, blur : make the result shrink back to the input through this camera blur: "bicubic",
        "lanczos", "area", "none", or a Gaussian's width in output pixels. Both default to the recipe's.
    threads : defaults to the usable CPUs, and never changes the result.
    """

    scale: float | None
    _: KW_ONLY
    size: Size | None
    model: Model
    noise: str | float | tuple[float, ...]
    noise_kind: str
    axes: str | None
    mode: str | None
    data_range: float | None
    nodata: float | None
    constrain: bool | None
    blur: str | float | None
    threads: int | None
    _calibration: Calibration | None = field(repr=False)

    def __init__(
        self,
        scale: float | None = None,
        *,
        size: Sequence[int] | None = None,
        model: str | PathLike[str] | Model = "fast",
        noise: str | float | Sequence[float] = "auto",
        noise_kind: str = "white",
        axes: str | None = None,
        mode: str | None = None,
        data_range: float | None = None,
        nodata: float | None = None,
        constrain: bool | None = None,
        blur: str | float | None = None,
        threads: int | None = None,
    ) -> None:
        loaded = Model.load(model)
        if size is not None and (scale is not None or np.shape(size) != (2,)):
            raise ValueError(
                f"give either a scale, or a size as (height, width); not scale={scale!r}, size={size!r}."
            )
        if size is None and scale is None:
            scale = loaded._default_scale
        if nodata is not None and not isinstance(nodata, Real):
            raise ValueError(f"nodata must be a number, not {nodata!r}.")
        if constrain not in (None, True, False):
            raise ValueError(f"constrain must be True or False, not {constrain!r}.")
        self.__dict__.update(
            scale=None if scale is None else number("scale", scale, 1, MOST_SCALE),
            size=None
            if size is None
            else tuple(whole_number("each side of size", side, 1, MOST_SIDE * MOST_SCALE) for side in size),
            model=loaded,
            noise=_checked_noise(noise),
            noise_kind=one_of("noise_kind", noise_kind, NOISE_KINDS),
            axes=None if axes is None else check_axes(axes),
            mode=None if mode is None else one_of("mode", mode, MODES),
            data_range=None if data_range is None else number("data_range", data_range, 1e-30),
            nodata=None if nodata is None else float(nodata),
            constrain=constrain,
            blur=None if blur is None else blur_kernel("blur", blur),
            threads=None if threads is None else job(threads).threads,
            _calibration=None,
        )

    def __call__(self, image: Any, out: NDArray[Any] | None = None, progress: Progress | None = None) -> Any:
        """The result, of the same kind, type, units and layout as `image`.

        `image` is a NumPy, masked or Dask array, a Pillow image or a `Picture`. `out` is written in place.
        `progress` is called with the finished share; an exception from it stops the call.
        """
        return self._run(image, out, progress, "final")

    def stages(self, image: Any) -> dict[str, Any]:
        """The image after each stage, at the output's size: noisy, denoised, base, initial and final."""
        calibrated = self.calibrate(image)
        return {stage: calibrated._run(image, None, None, stage) for stage in STAGES}

    def calibrate(self, sample: Any) -> "Upscaler":
        """A copy with the noise and range of `sample` fixed, for video frames or parts of an image."""
        upscaler, array = self._unwrap(sample)
        layout = Layout.of(array.shape, array.dtype, upscaler.axes, upscaler.mode)
        return self._with_calibration(
            upscaler._measure(layout, array.dtype, lambda: sample_array(layout, array))
        )

    def output_size(self, size: Size) -> Size:
        """The (height, width) that an image of this size comes out at."""
        if self.size is None:
            assert self.scale is not None
            return math.floor(size[0] * self.scale + 0.5), math.floor(size[1] * self.scale + 0.5)
        if not all(
            old <= new * MOST_SCALE and new <= old * MOST_SCALE
            for old, new in zip(size, self.size, strict=True)
        ):
            raise ValueError(
                f"a width of {self.size[1]} and height of {self.size[0]} are more than {MOST_SCALE} times "
                f"larger or smaller than the image's {size[1]} and {size[0]}."
            )
        return self.size

    def _with(self, **options: object) -> "Upscaler":
        other = copy.copy(self)
        other.__dict__.update(options)
        return other

    def _with_calibration(self, calibration: Calibration) -> "Upscaler":
        span = max(span for _, span in calibration.bands.levels[: len(calibration.sigmas)])
        return self._with(
            _calibration=calibration,
            noise=calibration.reported_noise(),
            noise_kind=calibration.reported_kind(),
            data_range=span,
        )

    def _for_picture(self, picture: Picture) -> "Upscaler":
        """Files state their own layout; a mode or nodata that was asked for still wins."""
        nodata = picture.nodata if self.nodata is None else self.nodata
        return self._with(axes=picture.axes, mode=self.mode or picture.mode, nodata=nodata)

    def _unwrap(self, image: Any) -> tuple["Upscaler", Any]:
        if type(image) is np.ndarray:
            return self, image
        if hasattr(image, "getbands"):
            from .io.pillow import from_pillow

            image = from_pillow(image)
        if isinstance(image, Picture):
            return self._for_picture(image), np.asarray(image.pixels)
        if isinstance(image, str | PathLike):
            raise TypeError(
                "an image must be an array. For files, use sparsesr.read or sparsesr.upscale_files."
            )
        return self, image if is_masked(image) or _is_dask(image) else np.asarray(image)

    def _measure(
        self, layout: Layout, dtype: "np.dtype[Any]", sample: Callable[[], NDArray[Any]]
    ) -> Calibration:
        if fixed := self._calibration:
            if (fixed.bands.mode, len(fixed.noises)) != (layout.mode, layout.bands):
                raise ValueError(
                    f"this Upscaler is calibrated for mode {fixed.bands.mode!r} "
                    f"with {len(fixed.noises)} band(s), which this image lacks."
                )
            return fixed
        sample = _once(sample)
        recipe = self.model.recipe
        # Interpolation has no thresholds, so a rough offset is all it needs.
        is_linear = (
            not recipe.handles_noise
            and not self.model.scales
            and recipe.base != "tv"
            and not layout.has_alpha
        )
        bands = measure.measure_bands(
            layout,
            dtype,
            (lambda: sample()[..., ::16, ::16, :]) if is_linear else sample,
            self.data_range,
            self.nodata,
        )
        if not isinstance(self.noise, str):
            return measure.given(layout, bands, self.noise, self.noise_kind, sample)
        if not recipe.handles_noise or dtype.kind == "b":
            return measure.given(layout, bands, 0.0, "white", sample)
        return measure.estimated(layout, bands, sample(), self.scale == 1, Job(1))

    def _plan(
        self, calibration: Calibration, size: Size, dtype: "np.dtype[Any]", stage: str = "final"
    ) -> Plan:
        return make_plan(
            self.model, calibration, size, self.output_size(size), dtype, self.constrain, self.blur, stage
        )

    def _run(self, image: Any, out: NDArray[Any] | None, progress: Progress | None, stage: str) -> Any:
        if hasattr(image, "getbands"):
            from .io import pillow

            return pillow.like(self._run(pillow.from_pillow(image), out, progress, stage), image)
        upscaler, array = self._unwrap(image)
        layout = Layout.of(array.shape, array.dtype, upscaler.axes, upscaler.mode)
        shape = layout.shape_with(self.output_size(layout.size))
        if out is not None:
            _check_out(out, array, shape)
        elif not _is_dask(array):
            out = empty_like(array, shape)
        calibration = upscaler._measure(layout, array.dtype, lambda: sample_array(layout, array))
        if out is None:
            from .chunked import upscale_chunks

            return upscale_chunks(self, calibration, layout, array, stage)
        plan = self._plan(calibration, layout.size, array.dtype, stage)
        plan.render(layout.ordered(array), layout.ordered(out), job(self.threads, progress))
        if progress is not None:
            progress(1.0)
        return image.resampled(out) if isinstance(image, Picture) else out


def _once(make: Callable[[], NDArray[Any]]) -> Callable[[], NDArray[Any]]:
    """As functools.cache, which takes several microseconds to set up."""
    made: list[NDArray[Any]] = []

    def get() -> NDArray[Any]:
        made[:] = made or [make()]
        return made[0]

    return get


def _is_dask(image: Any) -> bool:
    return type(image).__module__.startswith("dask.array")


def _checked_noise(noise: Any) -> str | float | tuple[float, ...]:
    if isinstance(noise, str):
        return one_of("noise, if not a number,", noise, ("auto",))
    return tuple(number("noise", sigma) for sigma in noise) if np.ndim(noise) else number("noise", noise)


def empty_like(array: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    out = np.empty(shape, array.dtype, "F" if np.isfortran(array) else "C")
    if is_masked(array):
        return np.ma.MaskedArray(out, np.zeros(shape, bool), fill_value=array.fill_value)
    return out


def _check_out(out: Any, array: Any, shape: tuple[int, ...]) -> None:
    if _is_dask(array) or is_masked(array):
        raise ValueError("out cannot be used with a Dask array or a masked one.")
    if not isinstance(out, np.ndarray) or (out.shape, out.dtype) != (shape, array.dtype):
        raise ValueError(f"out must be a NumPy array of shape {shape} and type {array.dtype}.")
    if not out.flags.writeable or any(
        stride == 0 and size > 1 for stride, size in zip(out.strides, shape, strict=True)
    ):
        raise ValueError("out must be writeable, with a place of its own for each sample.")
    if np.shares_memory(out, array):
        raise ValueError("out must not overlap the image.")


def upscale(
    image: Any,
    scale: float | None = None,
    *,
    out: NDArray[Any] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Any:
    """`Upscaler(scale, **options)(image)`.

    >>> upscale(np.zeros((4, 6), np.uint16), 1.5).shape
    (6, 9)
    """
    return Upscaler(scale, **options)(image, out, progress)


def denoise(image: Any, **options: Any) -> Any:
    """`upscale` with scale 1."""
    return upscale(image, 1, **options)


def estimate_noise(image: Any, *, per_band: bool = False, **options: Any) -> Any:
    """The noise's standard deviation in the image's own units, or 0 for a clean image.

    It is the root mean square over the bands, or with `per_band` an array with a value for each. `options`
    are those of `Upscaler` that describe the image: axes, mode, data_range and nodata.
    """
    calibration = Upscaler(1, **options).calibrate(image)._calibration
    assert calibration is not None
    sigmas = calibration.sigmas
    return np.array(sigmas) if per_band else math.hypot(*sigmas) / math.sqrt(len(sigmas))
