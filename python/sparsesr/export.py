"""An unrolled model as an ONNX graph, for one scale and one noise level."""

import os
from typing import Any

import numpy as np

from . import __version__
from ._native import core
from .atomic import atomic_write
from .calibration import NOISE_KINDS
from .checks import number, one_of
from .model import Model, split_weights

_OPSET, _IR_VERSION = 13, 7


class _Graph:
    """Each call adds a node and returns its output's name; arrays among its inputs become constants."""

    def __init__(self, onnx: Any) -> None:
        self.onnx = onnx
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(
                    self.onnx.numpy_helper.from_array(value, f"constant{len(self.constants)}")
                )
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = output or f"{operator.lower()}{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output], **attributes))
        return output


def _add_coder(node: _Graph, model: Model, scale: int, sigma: float, kind: str) -> str:
    detail = model._detail(scale)
    assert detail is not None
    weights, unit = core.coder_at(detail, sigma, kind)
    differences, analysis, synthesis, thresholds, high = (
        array[0] for array in split_weights(model.recipe, scale, weights[None]).values()
    )
    same: dict[str, Any] = {"pads": [1, 1, 1, 1]}
    taps = np.insert(differences, 4, -differences.sum(axis=1), axis=1).reshape(-1, 1, 3, 3) / np.float32(unit)
    features = node("Conv", node("Pad", "input", np.array([0, 0, 1, 1] * 2, np.int64), mode="edge"), taps)
    codes = node("Relu", node("Conv", features, analysis[0], -thresholds[0], **same))
    for step, dictionary in enumerate(synthesis, start=1):
        residual = node("Add", features, node("Conv", codes, -dictionary, **same))
        codes = node(
            "Relu", node("Add", codes, node("Conv", residual, analysis[step], -thresholds[step], **same))
        )
    maps = node("Conv", codes, high * np.float32(unit), **same)
    return node("DepthToSpace", maps, blocksize=scale) if scale > 1 else maps


def export_onnx(
    model: "str | os.PathLike[str] | Model",
    path: "str | os.PathLike[str]",
    scale: int | None = None,
    noise: float = 0,
    noise_kind: str = "white",
) -> None:
    """Writes a graph from "input" to "output", both float32 (N, 1, height, width) in 0..1 and not clipped.

    `noise` is in levels of 255. The graph handles one plane: give it luma, or bands along N.
    """
    try:
        import onnx
    except ImportError:
        raise ImportError('export needs the onnx package. Install the extra: pip install ".[onnx]"') from None
    loaded = Model.load(model)
    if loaded.recipe.detail != "unrolled" or loaded.recipe.constrain:
        raise ValueError(
            f"{loaded.name} cannot be exported: only unrolled models without the constraint can, "
            "such as fast and best."
        )
    if scale is None:
        scale = loaded._default_scale
    if scale not in loaded.scales:
        raise ValueError(
            f"{loaded.name} holds the scales {list(loaded.scales)}, so it cannot be exported at {scale}."
        )
    sigma, kind = number("noise", noise, 0, 255) / 255, one_of("noise_kind", noise_kind, NOISE_KINDS)
    if scale == 1 and sigma == 0:
        raise ValueError("at scale 1 and noise 0 the image stays as it is. Give the noise to take out.")
    node, base = _Graph(onnx), "input"
    if scale > 1:
        # These settings are Pillow's bicubic, borders included.
        base = node(
            "Resize",
            base,
            "",
            np.array([1, 1, scale, scale], np.float32),
            mode="cubic",
            cubic_coeff_a=-0.5,
            exclude_outside=1,
        )
    node("Add", base, _add_coder(node, loaded, int(scale), sigma, kind), output="output")
    ends = [
        onnx.helper.make_tensor_value_info(
            name, onnx.TensorProto.FLOAT, ["N", 1, f"{name}_height", f"{name}_width"]
        )
        for name in ("input", "output")
    ]
    graph = onnx.helper.make_graph(node.nodes, f"sparsesr x{scale}", ends[:1], ends[1:], node.constants)
    proto = onnx.helper.make_model(
        graph,
        opset_imports=[onnx.helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="sparsesr",
        producer_version=__version__,
    )
    with atomic_write(path) as file:
        file.write(proto.SerializeToString())
