"""Synthetic pictures, and small ViTs with random weights beside a plain calculation of each."""

import json
import math

import numpy as np
from safetensors.numpy import save_file
from scipy.special import erf, expit, softmax

WIDTH, DEPTH, HEADS, PATCH, SIDE, HIDDEN = 48, 6, 3, 8, 32, 80
MEAN, STD = [0.6, 0.5, 0.4], [0.2, 0.25, 0.3]


def waves(number, height=224, width=224):
    """Interfering rings of colour, from a formula, so the same with every library version."""
    y, x = np.mgrid[:height, :width]
    rings = [
        np.sin(np.hypot(x - 70 * c, y - 50 * number) / (2 + c + number)) + np.sin(x * y / 900 + c)
        for c in range(3)
    ]
    return (128 + 60 * np.stack(rings, axis=-1)).astype(np.uint8)


def cosines(found, expected):
    lengths = np.linalg.norm(found, axis=-1) * np.linalg.norm(expected, axis=-1)
    return (found * expected).sum(axis=-1) / lengths


class TinyVit:
    """`layout` is vit, dinov2, dinov2_with_registers or timm. The last two have SwiGLU."""

    def __init__(self, layout, seed=0):
        rng = np.random.default_rng(seed)
        self.layout, self.weights = layout, {}
        self.registers = self.swiglu = layout in ("dinov2_with_registers", "timm")

        def add(name, *shape, centre=0.0, spread=0.3):
            self.weights[name] = rng.normal(centre, spread, shape).astype(np.float32)

        def layer(name, outputs, inputs=None):
            if inputs:
                add(f"{name}.weight", outputs, inputs, spread=inputs**-0.5)
            else:
                add(f"{name}.weight", outputs, centre=1)
            add(f"{name}.bias", outputs)

        add("patch.weight", WIDTH, 3, PATCH, PATCH, spread=0.07)
        add("patch.bias", WIDTH)
        add("cls_token", 1, 1, WIDTH)
        add("positions", 1, (SIDE // PATCH) ** 2 + (layout != "timm"), WIDTH)
        if self.registers:
            add("registers", 1, 4, WIDTH)
        for n in range(DEPTH):
            for name in ("query", "key", "value", "out"):
                layer(f"{n}.{name}", WIDTH, WIDTH)
            layer(f"{n}.up", HIDDEN * (1 + self.swiglu), WIDTH)
            layer(f"{n}.down", WIDTH, HIDDEN)
            for half in (1, 2):
                layer(f"{n}.norm{half}", WIDTH)
                if layout != "vit":
                    add(f"{n}.scale{half}", WIDTH, centre=0.7)
        layer("last", WIDTH)

    def views(self, picture):
        w = self.weights

        def linear(name, x):
            return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

        def norm(name, x):
            x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-6)
            return x * w[f"{name}.weight"] + w[f"{name}.bias"]

        grid = SIDE // PATCH
        pixels = ((picture / 255 - MEAN) / STD).reshape(grid, PATCH, grid, PATCH, 3)
        x = np.einsum("aybxc,wcyx->abw", pixels, w["patch.weight"]).reshape(-1, WIDTH)
        x = np.vstack([w["cls_token"][0], x + w["patch.bias"]])
        x[self.layout == "timm" :] += w["positions"][0]
        if self.registers:
            x = np.vstack([x[:1], w["registers"][0], x[1:]])
        states = []
        for n in range(DEPTH):
            y = norm(f"{n}.norm1", x)
            q, k, v = (np.split(linear(f"{n}.{a}", y), HEADS, 1) for a in ("query", "key", "value"))
            scale = math.sqrt(WIDTH / HEADS)
            y = np.hstack([softmax(q[h] @ k[h].T / scale, 1) @ v[h] for h in range(HEADS)])
            x = x + linear(f"{n}.out", y) * w.get(f"{n}.scale1", 1)
            y = linear(f"{n}.up", norm(f"{n}.norm2", x))
            if self.swiglu:
                y = y[:, :HIDDEN] * expit(y[:, :HIDDEN]) * y[:, HIDDEN:]
            else:
                y = y * (1 + erf(y / math.sqrt(2))) / 2
            x = x + linear(f"{n}.down", y) * w.get(f"{n}.scale2", 1)
            states.append(norm("last", x))
        means = [state[-grid * grid :].mean(0) for state in states]
        return {"texture": np.array(means[1:4]), "object": np.array([states[-1][0], means[-1]])}

    def save(self, folder, dtype=np.float32, extra=None, **changes):
        folder.mkdir(parents=True, exist_ok=True)
        tensors = self._timm() if self.layout == "timm" else self._transformers()
        tensors = {name: value.astype(dtype) for name, value in (tensors | (extra or {})).items()}
        save_file(tensors, folder / "model.safetensors")
        if self.layout == "timm":
            config = {
                "architecture": f"vit_giant_patch{PATCH}_reg4_dinov2",
                "model_args": {"embed_dim": WIDTH, "depth": DEPTH, "num_heads": HEADS},
                "pretrained_cfg": {"input_size": [3, SIDE, SIDE], "mean": MEAN, "std": STD},
            }
        else:
            config = {"model_type": self.layout, "image_size": SIDE, "patch_size": PATCH}
            config |= {"hidden_size": WIDTH, "num_hidden_layers": DEPTH, "layer_norm_eps": 1e-6}
            config |= {"num_attention_heads": HEADS, "use_swiglu_ffn": self.swiglu}
            preprocessor = {"image_mean": MEAN, "image_std": STD}
            (folder / "preprocessor_config.json").write_text(json.dumps(preprocessor))
        (folder / "config.json").write_text(json.dumps(config | changes))
        return folder

    def _transformers(self):
        block = {name: f"attention.attention.{name}" for name in ("query", "key", "value")}
        block |= {"out": "attention.output.dense", "norm1": "norm1", "norm2": "norm2"}
        block |= {"scale1": "layer_scale1.lambda1", "scale2": "layer_scale2.lambda1"}
        block |= {"up": "mlp.fc1", "down": "mlp.fc2"}
        if self.swiglu:
            block |= {"up": "mlp.weights_in", "down": "mlp.weights_out"}
        if self.layout == "vit":
            block |= {"up": "intermediate.dense", "down": "output.dense"}
            block |= {"norm1": "layernorm_before", "norm2": "layernorm_after"}
        rest = {"patch": "embeddings.patch_embeddings.projection", "last": "layernorm"}
        rest |= {"cls_token": "embeddings.cls_token", "registers": "embeddings.register_tokens"}
        rest |= {"positions": "embeddings.position_embeddings"}
        tensors = self._renamed("encoder.layer", block, rest)
        prefix = "vit." if self.layout == "vit" else ""
        return {prefix + name: value for name, value in tensors.items()}

    def _timm(self):
        block = {name: name for name in ("query", "key", "value", "norm1", "norm2")}
        block |= {"out": "attn.proj", "up": "mlp.fc1", "down": "mlp.fc2"}
        block |= {"scale1": "ls1.gamma", "scale2": "ls2.gamma"}
        rest = {"patch": "patch_embed.proj", "last": "norm", "cls_token": "cls_token"}
        rest |= {"positions": "pos_embed", "registers": "reg_token"}
        tensors = self._renamed("blocks", block, rest)
        for n in range(DEPTH):
            for kind in ("weight", "bias"):
                parts = [tensors.pop(f"blocks.{n}.{a}.{kind}") for a in ("query", "key", "value")]
                tensors[f"blocks.{n}.attn.qkv.{kind}"] = np.concatenate(parts)
        return tensors

    def _renamed(self, blocks, block, rest):
        def rename(first, *others):
            if first.isdigit():
                return ".".join([blocks, first, block[others[0]], *others[1:]])
            return ".".join([rest[first], *others])

        return {rename(*name.split(".")): value for name, value in self.weights.items()}
