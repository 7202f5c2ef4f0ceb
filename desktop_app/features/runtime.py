"""The one place that imports ONNX Runtime, which reports to its maker unless told not to."""

import os
from pathlib import Path
from typing import TypeAlias

# Read once, when the library loads.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()
# Failures are raised as well as logged, and the user hears of them once, in plain words.
onnxruntime.set_default_logger_severity(4)

Session: TypeAlias = onnxruntime.InferenceSession
VERSION: str = onnxruntime.__version__
offered_providers = onnxruntime.get_available_providers

CPU = "CPUExecutionProvider"
CUDA = "CUDAExecutionProvider"
DIRECTML = "DmlExecutionProvider"
CORE_ML = "CoreMLExecutionProvider"
ACCELERATORS = {CUDA: "GPU (CUDA)", DIRECTML: "GPU (DirectML)", CORE_ML: "Core ML"}


def open_session(graph: Path, provider: str = CPU) -> Session:
    options = onnxruntime.SessionOptions()
    # Work is spread over cores a picture at a time, which wastes less than threads within one.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = provider != DIRECTML
    if provider not in offered_providers():
        raise RuntimeError(f"{provider} is not installed")
    if provider == CUDA:
        onnxruntime.preload_dlls()
    settings = {"ModelFormat": "MLProgram"} if provider == CORE_ML else {}
    # Left to itself, a provider that fails prints to standard output and hands over to the CPU.
    session = Session(str(graph), options, [(provider, settings)], enable_fallback=False)
    if provider not in session.get_providers():
        raise RuntimeError(f"{provider} did not start")
    return session
