"""The peer networks, each on the fastest engine and form that this machine has."""

from functools import cache, partial

import numpy as np
import onnxruntime
import openvino
from timing import seconds

FORMS = {
    "fsrcnn": ("fsrcnn_x{}.onnx", "fsrcnn_subpixel_x{}.onnx"),
    "imdn": ("imdn_rtc_x{}.onnx",),
    "rlfn": ("rlfn_x{}.onnx",),
}


def _onnxruntime(path, shape, threads):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(path, options)
    return lambda batch: session.run(None, {"input": batch})[0]


def _openvino(path, shape, threads, precision="f32"):
    core = openvino.Core()
    model = core.read_model(path)
    model.reshape(list(shape))
    settings = {
        "INFERENCE_NUM_THREADS": threads,
        "PERFORMANCE_HINT": "LATENCY",
        "INFERENCE_PRECISION_HINT": precision,
    }
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda batch: request.infer([batch], share_inputs=True, share_outputs=True)[0]


@cache
def any_size(path):
    """A function from a 0..255 plane or RGB image to its enlargement, for scoring."""
    run = _onnxruntime(str(path), None, 1)
    return lambda image: (
        255
        * run(np.float32(np.atleast_3d(image) / 255).transpose(2, 0, 1)[None])[0].transpose(1, 2, 0).squeeze()
    )


def has_bfloat16():
    return "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


@cache
def fastest(folder, name, size, scale=2, in_bfloat16=False):
    """The seconds that the network alone takes on one thread, and the engine's name."""
    shape = (1, 1 if name == "fsrcnn" else 3, *size)
    batch = np.random.default_rng(0).random(shape, np.float32)
    engines = {"OpenVINO": _openvino, "ONNX Runtime": _onnxruntime}
    if in_bfloat16:
        engines = {"OpenVINO in bfloat16": partial(_openvino, precision="bf16")}
    timed = []
    for form in FORMS[name]:
        for label, engine in engines.items():
            run = engine(str(folder / form.format(scale)), shape, 1)
            timed.append((seconds(lambda run=run: run(batch)), label))
    return min(timed)
