"""ImageJ's metadata, and how it follows a resampling."""

from typing import Any, NamedTuple

#: What tifffile derives from the shape, and what would no longer lie on the right pixels.
_LEFT_OUT = {"ImageJ", "images", "channels", "slices", "frames", "hyperstack", "ROI", "Overlays"}


def _escaped(text: str) -> str:
    return "".join(c if c.isascii() else f"\\u{ord(c):04X}" for c in text)


class ImageJ(NamedTuple):
    values: dict[str, Any]

    def resampled(self, ratio_x: float, ratio_y: float) -> "ImageJ":
        ratios = {"xorigin": ratio_x, "yorigin": ratio_y}
        return ImageJ(
            {key: value * ratios[key] if key in ratios else value for key, value in self.values.items()}
        )

    def for_output(self) -> dict[str, Any]:
        """Keys in lower case go into the description, which is ASCII."""
        return {
            key: _escaped(value) if isinstance(value, str) and key.islower() else value
            for key, value in self.values.items()
            if key not in _LEFT_OUT
        }
