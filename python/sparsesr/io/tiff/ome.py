"""OME-XML: kept whole, with sizes and the order of planes brought up to date."""

import copy
import math
from typing import TYPE_CHECKING, NamedTuple

from ...picture import Picture

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


class Ome(NamedTuple):
    """The description of a file, and which of its images a picture is."""

    xml: str
    image: int
    ratio: tuple[float, float] = (1, 1)

    def resampled(self, ratio_x: float, ratio_y: float) -> "Ome":
        return self._replace(ratio=(self.ratio[0] * ratio_x, self.ratio[1] * ratio_y))


def _update(pixels: "Element", picture: Picture, first_page: int) -> None:
    for axis, size, ratio in zip("XY", picture.size[::-1], picture.extras["ome"].ratio, strict=True):
        pixels.set(f"Size{axis}", str(size))
        if step := pixels.get(f"PhysicalSize{axis}"):
            pixels.set(f"PhysicalSize{axis}", repr(float(step) / ratio))
    pixels.set("BigEndian", "false")
    pixels.set("Interleaved", str(picture.bands > 1).lower())
    if pixels.get("Type") == "bit":
        pixels.set("Type", "uint8")
    pixels.attrib.pop("SignificantBits", None)
    for planes in pixels.findall("TiffData"):
        pixels.remove(planes)
    planes = pixels.makeelement(
        "TiffData", {"IFD": str(first_page), "PlaneCount": str(math.prod(picture.pages))}
    )
    pixels.insert(len(pixels.findall("Channel")), planes)


def description(pictures: list[Picture]) -> bytes:
    """The XML for a file that holds these pictures, one after the other."""
    from xml.etree import ElementTree

    root = ElementTree.fromstring(pictures[0].extras["ome"].xml)
    namespace = root.tag[: root.tag.find("}") + 1]
    for element in root.iter():
        element.tag = element.tag.removeprefix(namespace)
    root.set("xmlns", namespace[1:-1])
    root.attrib.pop("UUID", None)
    images = root.findall("Image")
    place, first_page = list(root).index(images[0]), 0
    for image in images:
        root.remove(image)
    for index, picture in enumerate(pictures):
        image = copy.deepcopy(images[picture.extras["ome"].image])
        for pixels in image.iter("Pixels"):
            _update(pixels, picture, first_page)
        root.insert(place + index, image)
        first_page += math.prod(picture.pages)
    xml: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return xml
