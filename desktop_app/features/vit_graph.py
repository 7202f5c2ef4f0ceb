"""A ViT as two ONNX graphs: pixels to the texture view, and on from there to the object view."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from desktop_app.features.cards import Card
from desktop_app.features.store import ACCELERATOR_BATCH, Part, Precision
from desktop_app.features.vit_weights import Affine, Block, Floats, Vit

_FUSED = "com.microsoft"


def build_graph(vit: Vit, card: Card, part: Part, precision: Precision) -> onnx.ModelProto:
    graph = (_Int8Graph if precision == "int8" else _Graph)(vit, card)
    return graph.early() if part == "early" else graph.late()


def quantised(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    """8-bit weights, and the scale of each output.

    Processors without VNNI add the products of two neighbouring inputs in 16 bits. Keeping the sum
    of each such pair of weights within 128 means that 255 times it still fits, so one graph is
    right on every machine, with half the rounding error of 7-bit weights.
    """
    pairs = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    largest = np.maximum(np.abs(weight).max(axis=0), np.abs(pairs).max(axis=0))
    scales = np.maximum(largest, 1e-12) / 127
    return np.rint(weight / scales).astype(np.int8), scales


class _Graph:
    """Standard operators only, which every accelerator runs, with products in half precision.

    The tokens themselves stay in single precision: a few grow too large for half.
    """

    batch = ACCELERATOR_BATCH

    def __init__(self, vit: Vit, card: Card) -> None:
        self.vit, self.card = vit, card
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self.width = vit.prefix.shape[1]
        self.length = len(vit.prefix) + len(vit.patch_offsets)

    def early(self) -> onnx.ModelProto:
        tokens, means = self.embed("pixels"), []
        for number, block in enumerate(self.vit.blocks[: max(self.card.texture_blocks)], 1):
            tokens = self.block(tokens, block)
            if number in self.card.texture_blocks:
                means.append(self.patch_mean(self.norm(tokens, self.vit.norm)))
        shape = [self.batch, self.card.side, self.card.side, 3]
        pixels = helper.make_tensor_value_info("pixels", TensorProto.UINT8, shape)
        texture = self.op("Concat", *means, axis=1)
        return self.model(pixels, texture=(texture, len(means)), tokens=(tokens, self.length))

    def late(self) -> onnx.ModelProto:
        tokens = "tokens"
        for block in self.vit.blocks[max(self.card.texture_blocks) :]:
            tokens = self.block(tokens, block)
        tokens = self.norm(tokens, self.vit.norm)
        both = self.op("Concat", self.rows(tokens, 0, 1), self.patch_mean(tokens), axis=1)
        return self.model(self.declare("tokens", self.length), object=(both, 2))

    def embed(self, pixels: str) -> str:
        patch, grid = self.vit.patch, self.card.side // self.vit.patch
        x = self.op("Cast", pixels, to=TensorProto.FLOAT)
        x = self.reshape(x, self.batch * grid, patch, grid, patch * 3)
        x = self.reshape(self.op("Transpose", x, perm=[0, 2, 1, 3]), self.batch, grid * grid, -1)
        x = self.op("Add", self.op("MatMul", x, self.vit.patch_weight), self.vit.patch_offsets)
        return self.op("Concat", np.tile(self.vit.prefix, (self.batch, 1, 1)), x, axis=1)

    def block(self, tokens: str, block: Block) -> str:
        x = self.attention(self.narrow(self.norm(tokens, block.norm1)), block)
        tokens = self.op("Add", tokens, self.widen(self.linear(x, block.projection)))
        x = self.linear(self.narrow(self.norm(tokens, block.norm2)), block.expansion)
        hidden = len(block.contraction.weight)
        if len(block.expansion.bias) == hidden:
            x = self.activate(x)
        else:
            gate = self.op("Slice", x, [0], [hidden], [2])
            gate = self.op("Mul", gate, self.op("Sigmoid", gate))
            x = self.op("Mul", gate, self.op("Slice", x, [hidden], [2 * hidden], [2]))
        return self.op("Add", tokens, self.widen(self.contract(x, block.contraction)))

    def attention(self, x: str, block: Block) -> str:
        def by_head(layer: Affine, order: list[int]) -> str:
            heads = self.reshape(
                self.linear(x, layer), self.batch, self.length, self.card.heads, -1
            )
            return self.op("Transpose", heads, perm=order)

        scale = (self.width // self.card.heads) ** -0.5
        query = by_head(Affine(block.query.weight * scale, block.query.bias * scale), [0, 2, 1, 3])
        shares = self.op("Softmax", self.op("MatMul", query, by_head(block.key, [0, 2, 3, 1])))
        mixed = self.op("MatMul", shares, by_head(block.value, [0, 2, 1, 3]))
        mixed = self.op("Transpose", mixed, perm=[0, 2, 1, 3])
        return self.reshape(mixed, self.batch, self.length, self.width)

    def linear(self, x: str, layer: Affine) -> str:
        product = self.op("MatMul", x, layer.weight.astype(np.float16))
        return self.op("Add", product, layer.bias.astype(np.float16))

    def contract(self, x: str, layer: Affine) -> str:
        return self.linear(x, layer)

    def activate(self, x: str) -> str:
        return self.op("Gelu", x, approximate="none" if self.card.activation == "gelu" else "tanh")

    def narrow(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.FLOAT16)

    def widen(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.FLOAT)

    def norm(self, x: str, layer: Affine) -> str:
        return self.op("LayerNormalization", x, layer.weight, layer.bias, epsilon=self.card.epsilon)

    def patch_mean(self, tokens: str) -> str:
        return self.op("ReduceMean", self.rows(tokens, len(self.vit.prefix), self.length), [1])

    def rows(self, tokens: str, start: int, end: int) -> str:
        return self.op("Slice", tokens, [start], [end], [1])

    def reshape(self, x: str, *shape: int) -> str:
        return self.op("Reshape", x, list(shape))

    def op(self, kind: str, *inputs: str | list[int] | NDArray[Any], **attributes: Any) -> str:
        """Add a node, and return its output's name. Inputs that are not names are constants."""
        names = [value if isinstance(value, str) else self.constant(value) for value in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value: list[int] | NDArray[Any]) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def declare(self, name: str, rows: int) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(
            name, TensorProto.FLOAT, [self.batch, rows, self.width]
        )

    def model(self, given: onnx.ValueInfoProto, **outputs: tuple[str, int]) -> onnx.ModelProto:
        for name, (value, _) in outputs.items():
            self.nodes.append(helper.make_node("Identity", [value], [name]))
        declared = [self.declare(name, rows) for name, (_, rows) in outputs.items()]
        graph = helper.make_graph(self.nodes, self.card.key, [given], declared, self.constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


class _Int8Graph(_Graph):
    """For the CPU: ONNX Runtime's fused operators, with products in 8-bit integers."""

    # The 8-bit range is set by all that a call holds, so a second picture would change the first.
    batch = 1

    def attention(self, x: str, block: Block) -> str:
        parts = [self.linear(x, layer) for layer in (block.query, block.key, block.value)]
        return self.op("MultiHeadAttention", *parts, num_heads=self.card.heads, domain=_FUSED)

    def linear(self, x: str, layer: Affine) -> str:
        weight, scales = quantised(layer.weight)
        return self.op("DynamicQuantizeMatMul", x, weight, scales, "", layer.bias, domain=_FUSED)

    def contract(self, x: str, layer: Affine) -> str:
        """Each token is scaled on its own here, since registers and the like can be hundreds of
        times larger than the rest, which one shared 8-bit range would round to nothing."""
        largest = self.op("ReduceMax", self.op("Abs", x), [2])
        largest = self.op("Max", largest, np.array([1e-6], np.float32))
        x = self.op("Div", x, largest)
        x = self.op("DynamicQuantizeMatMul", x, *quantised(layer.weight), domain=_FUSED)
        return self.op("Add", self.op("Mul", x, largest), layer.bias)

    def narrow(self, x: str) -> str:
        return x

    def widen(self, x: str) -> str:
        return x
