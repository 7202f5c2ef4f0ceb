"""What a ViT's `config.json` says about it, in the dialect of `transformers` or of `timm`."""

import json
import re
from typing import Any

from desktop_app.features.cards import unsupported

Fields = dict[str, Any]

_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}
_HALVES = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
# For each model type, what `transformers` assumes where the files are silent.
_ASSUMED: dict[str, Fields] = {
    "vit": {"layer_norm_eps": 1e-12, "patch_size": 16, **_HALVES},
    "dinov2": {"layer_norm_eps": 1e-6, "patch_size": 14, **_IMAGENET},
    "dinov2_with_registers": {"layer_norm_eps": 1e-6, "patch_size": 16, **_IMAGENET},
}
_ACTIVATIONS = {"gelu": "gelu", "gelu_new": "gelu_tanh", "gelu_pytorch_tanh": "gelu_tanh"}

_TIMM_NAME = re.compile(r"(?:vit|deit3?)_([a-z]+)_patch(\d+)(?:_reg\d+)?_(\d+|dinov2)")
# Depth, width and heads.
_TIMM_SIZES = {
    "tiny": (12, 192, 3),
    "small": (12, 384, 6),
    "medium": (12, 512, 8),
    "base": (12, 768, 12),
    "large": (24, 1024, 16),
    "huge": (32, 1280, 16),
    "giant": (40, 1408, 16),
    "giant dinov2": (40, 1536, 24),
}

USUAL_SIDE = 224
# DINOv2 models are stored for 518 pixels, and are run at the usual size, five times as fast.
LARGEST_SIDE = 384


def describe_vit(name: str, config: bytes, preprocessor: bytes = b"{}") -> Fields:
    """The fields of a card that these two files settle."""
    try:
        settings = json.loads(config)
        if "architecture" in settings:
            return _from_timm(name, settings)
        return _from_transformers(name, settings, json.loads(preprocessor))
    except KeyError as error:
        raise unsupported(name, f"its config.json does not give {error.args[0]}") from error
    except (ValueError, TypeError, AttributeError, IndexError) as error:
        raise unsupported(name, "its configuration is not that of a ViT, or is damaged") from error


def _from_transformers(name: str, config: Fields, preprocessor: Fields) -> Fields:
    kind = config["model_type"]
    if kind not in _ASSUMED:
        raise unsupported(name, f"it is a {kind} model")
    config, pixels = _ASSUMED[kind] | config, _ASSUMED[kind] | preprocessor
    if not pixels.get("do_normalize", True):
        pixels = {"image_mean": [0] * 3, "image_std": [1] * 3}
    # SwiGLU brings its own activation, whatever the file says.
    activation = "gelu" if config.get("use_swiglu_ffn") else config.get("hidden_act", "gelu")
    if activation not in _ACTIVATIONS:
        raise unsupported(name, f"its activation is {activation}")
    return {
        **_blocks(
            config["num_hidden_layers"], config["hidden_size"], config["num_attention_heads"]
        ),
        **_input(config["image_size"], config["patch_size"]),
        **normalisation(pixels["image_mean"], pixels["image_std"]),
        "epsilon": float(config["layer_norm_eps"]),
        "activation": _ACTIVATIONS[activation],
        "antialias": kind == "dinov2_with_registers",
    }


def _from_timm(name: str, config: Fields) -> Fields:
    parts = _TIMM_NAME.fullmatch(config["architecture"])
    if not parts or parts[1] not in _TIMM_SIZES:
        raise unsupported(name, f"it is a {config['architecture']} model")
    size, patch, variant = parts.groups()
    depth, width, heads = _TIMM_SIZES.get(f"{size} {variant}", _TIMM_SIZES[size])
    changes, pixels = config.get("model_args", {}), config.get("pretrained_cfg", config)
    activation = changes.get("act_layer", "gelu")
    if activation not in ("gelu", "gelu_tanh"):
        raise unsupported(name, f"its activation is {activation}")
    return {
        **_blocks(
            changes.get("depth", depth),
            changes.get("embed_dim", width),
            changes.get("num_heads", heads),
        ),
        **_input(changes.get("img_size", pixels["input_size"]), changes.get("patch_size", patch)),
        **normalisation(pixels["mean"], pixels["std"]),
        "activation": activation,
        "antialias": True,
        "licence": str(pixels.get("license", "not stated")),
    }


def _blocks(depth: int, width: int, heads: int) -> Fields:
    if min(depth, width, heads) < 1:
        raise ValueError
    # A third, a half and two thirds of the way through: blocks 4, 6 and 8 of 12.
    texture = sorted({max(1, depth * sixths // 6) for sixths in (2, 3, 4)})
    return {"depth": depth, "width": width, "heads": heads, "texture_blocks": texture}


def _input(size: int | list[int], patch: int | str) -> Fields:
    side = int(size[-1] if isinstance(size, list) else size)
    if not 0 < int(patch) <= side:
        raise ValueError
    return {"side": side if side <= LARGEST_SIDE else USUAL_SIDE // int(patch) * int(patch)}


def normalisation(mean: list[float], std: list[float]) -> Fields:
    if len(mean) != 3 or len(std) != 3 or min(std) <= 0:
        raise ValueError
    return {"mean": [float(x) for x in mean], "std": [float(x) for x in std]}
