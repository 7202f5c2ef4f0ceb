"""The one place that imports ONNX Runtime, which reports to its maker unless told not to."""

import os
from pathlib import Path

# Read once, when the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()

Session = onnxruntime.InferenceSession
CPU = "CPUExecutionProvider"


def open_session(graph: Path, provider: str = CPU) -> Session:
    options = onnxruntime.SessionOptions()
    # Work is spread over cores a picture at a time, which wastes less than threads within one.
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    return Session(str(graph), options, providers=[provider])
