"""The peer networks, each on the fastest engine and form that this machine has."""

from pathlib import Path

import numpy as np
import onnxruntime
import openvino
from timing import seconds

FORMS = {"fsrcnn": ("fsrcnn_x{}.onnx", "fsrcnn_subpixel_x{}.onnx"), "imdn": ("imdn_rtc_x{}.onnx",)}


def _onnxruntime(path, shape, threads):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(path, options)
    return lambda batch: session.run(None, {"input": batch})[0]


def _openvino(path, shape, threads):
    core = openvino.Core()
    model = core.read_model(path)
    model.reshape(list(shape))
    settings = {"INFERENCE_NUM_THREADS": threads, "PERFORMANCE_HINT": "LATENCY", "INFERENCE_PRECISION_HINT": "f32"}
    request = core.compile_model(model, "CPU", settings).create_infer_request()
    return lambda batch: request.infer([batch], share_inputs=True, share_outputs=True)[0]


def fastest(folder, name, size, scale=2, threads=1):
    """(seconds for the network alone, the engine's name, a function from a 0..255 plane to its enlargement)"""
    shape = (1, 3 if name == "imdn" else 1, *size)
    batch = np.random.default_rng(0).random(shape, np.float32)
    timed = []
    for form in FORMS[name]:
        for engine in (_openvino, _onnxruntime):
            run = engine(str(Path(folder) / form.format(scale)), shape, threads)
            timed.append((seconds(lambda run=run: run(batch), 1.0), engine.__name__[1:], run))
    time, engine, run = min(timed, key=lambda entry: entry[0])
    return time, engine, lambda plane: 255 * run(np.broadcast_to(np.float32(plane / 255), shape).copy())[0].mean(0)
