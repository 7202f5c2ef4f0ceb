"""The weights of a standard ViT, read from any of the usual layouts into one plain form."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from safetensors import SafetensorError, safe_open

from desktop_app.features.cards import Card, unsupported

Floats = NDArray[np.float32]

_TYPES = (np.float32, np.float16, ml_dtypes.bfloat16, np.float64)

# From the names of `transformers` to those of `timm`, applied in order.
_RENAMES = (
    (r"^(vit|dinov2|dinov2_with_registers)\.", ""),
    (r"^embeddings\.patch_embeddings\.projection", "patch_embed.proj"),
    (r"^embeddings\.position_embeddings", "pos_embed"),
    (r"^embeddings\.", ""),
    (r"^register_tokens", "reg_token"),
    (r"^(layernorm|fc_norm)\.", "norm."),
    (r"^encoder\.layer\.", "blocks."),
    (r"layernorm_before", "norm1"),
    (r"layernorm_after", "norm2"),
    (r"attention\.attention\.", "attn."),
    (r"attention\.output\.dense", "attn.proj"),
    (r"intermediate\.dense|mlp\.weights_in|mlp\.w12", "mlp.fc1"),
    (r"output\.dense|mlp\.weights_out|mlp\.w3", "mlp.fc2"),
    (r"layer_scale(\d)\.lambda1", r"ls\1.gamma"),
)
# Parts that come after the features, or serve only in training.
_UNUSED = re.compile(r"(head|classifier|pooler|pre_logits)\.|mask_token")


@dataclass(frozen=True)
class Affine:
    """A linear layer (`weight` is inputs x outputs), or the scale and shift of a layer norm."""

    weight: Floats
    bias: Floats


@dataclass(frozen=True)
class Block:
    norm1: Affine
    query: Affine
    key: Affine
    value: Affine
    projection: Affine
    norm2: Affine
    # In a SwiGLU block, `expansion` has twice the outputs that `contraction` has inputs.
    expansion: Affine
    contraction: Affine


@dataclass(frozen=True)
class Vit:
    patch: int
    # From a patch's raw pixels, as rows x columns x channels, to its token.
    patch_weight: Floats
    # Added to each patch's token: its position and the bias.
    patch_offsets: Floats
    # The class token, then any registers.
    prefix: Floats
    blocks: tuple[Block, ...]
    norm: Affine


def read_vit(path: Path, card: Card) -> Vit:
    try:
        with safe_open(path, "numpy") as file:
            tensors = _Tensors(file)
            vit = _assemble(tensors, card)
    except KeyError as error:
        raise unsupported(card.name, f"its weights have no {error.args[0]}") from error
    except (ValueError, SafetensorError) as error:
        raise unsupported(card.name, "its weights are damaged or do not fit together") from error
    # Skipping a layer that the model does use would give wrong vectors with no sign of it.
    if extra := sorted(name for name in tensors.left if not _UNUSED.match(name)):
        raise unsupported(card.name, f"it has layers that a standard ViT lacks ({extra[0]})")
    return vit


class _Tensors:
    """A file's tensors under their `timm` names, with a record of those not yet taken."""

    def __init__(self, file: safe_open) -> None:
        self._file = file
        self.left = {}
        for stored in file.keys():  # noqa: SIM118 (not a dictionary)
            name = stored
            for pattern, replacement in _RENAMES:
                name = re.sub(pattern, replacement, name)
            self.left[name] = stored

    def take(self, name: str) -> Floats:
        tensor = self._file.get_tensor(self.left.pop(name))
        if tensor.dtype not in _TYPES:
            raise KeyError(f"floating-point {name}")
        return tensor.astype(np.float32, copy=False)

    def affine(self, name: str, scale: str = "") -> Affine:
        """The layer called `name`, with the layer scale that follows it, if any, folded in."""
        weight = self.take(f"{name}.weight").T
        has_bias = f"{name}.bias" in self.left
        bias = self.take(f"{name}.bias") if has_bias else np.zeros(weight.shape[-1], np.float32)
        if scale in self.left:
            gamma = self.take(scale)
            return Affine(weight * gamma, bias * gamma)
        return Affine(weight, bias)


def _assemble(tensors: _Tensors, card: Card) -> Vit:
    kernel = tensors.take("patch_embed.proj.weight")
    width, _, patch, _ = kernel.shape
    grid = card.side // patch
    if card.side % patch or card.width % card.heads:
        raise ValueError
    # The pixels' normalisation is linear too, so it is folded into the first layer.
    kernel = kernel.transpose(2, 3, 1, 0) / np.array(card.std, np.float32)[:, None]
    bias = tensors.take("patch_embed.proj.bias") - np.einsum("yxcw,c->w", kernel, card.mean)

    prefix = tensors.take("cls_token").reshape(1, width)
    if "reg_token" in tensors.left:
        prefix = np.vstack([prefix, tensors.take("reg_token").reshape(-1, width)])
    positions = tensors.take("pos_embed").reshape(-1, width)
    # Positions cover a square of patches, after none, one or all of the prefix's tokens.
    placed = len(positions) - math.isqrt(len(positions)) ** 2
    if placed not in (0, 1, len(prefix)):
        raise ValueError
    prefix = prefix + np.pad(positions[:placed], ((0, len(prefix) - placed), (0, 0)))

    blocks: list[Block] = []
    while f"blocks.{len(blocks)}.norm1.weight" in tensors.left:
        blocks.append(_block(tensors, f"blocks.{len(blocks)}"))
    # The number of heads cannot be seen in the weights, so the rest must bear the config out.
    if (len(blocks), width) != (card.depth, card.width):
        raise unsupported(
            card.name,
            f"its config.json describes {card.depth} blocks of width {card.width}, "
            f"but its weights have {len(blocks)} of width {width}",
        )
    return Vit(
        patch=patch,
        patch_weight=(kernel.reshape(-1, width) / 255).astype(np.float32),
        patch_offsets=(_resampled(positions[placed:], grid, card.antialias) + bias).astype(
            np.float32
        ),
        prefix=prefix,
        blocks=tuple(blocks),
        norm=tensors.affine("norm"),
    )


def _block(tensors: _Tensors, name: str) -> Block:
    if f"{name}.attn.qkv.weight" in tensors.left:
        joined = tensors.affine(f"{name}.attn.qkv")
        query, key, value = map(Affine, np.split(joined.weight, 3, 1), np.split(joined.bias, 3))
    else:
        query, key, value = (tensors.affine(f"{name}.attn.{x}") for x in ("query", "key", "value"))
    return Block(
        norm1=tensors.affine(f"{name}.norm1"),
        query=query,
        key=key,
        value=value,
        projection=tensors.affine(f"{name}.attn.proj", f"{name}.ls1.gamma"),
        norm2=tensors.affine(f"{name}.norm2"),
        expansion=tensors.affine(f"{name}.mlp.fc1"),
        contraction=tensors.affine(f"{name}.mlp.fc2", f"{name}.ls2.gamma"),
    )


def _resampled(positions: Floats, grid: int, antialias: bool) -> Floats:
    """Positions for another number of patches. The two libraries match PyTorch's two bicubics."""

    def resize(plane: Floats) -> NDArray[Any]:
        if antialias:
            return np.asarray(Image.fromarray(plane).resize((grid, grid), Image.Resampling.BICUBIC))
        return cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC)

    trained = math.isqrt(len(positions))
    planes = np.ascontiguousarray(positions.T).reshape(-1, trained, trained)
    return np.reshape([resize(plane) for plane in planes], (len(planes), -1)).T
