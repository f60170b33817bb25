"""Builds an 8-bit ONNX graph of a BERT encoder from its safetensors, so that torch is not needed.

The graph takes `ids`, a batch of token sequences of one length (so there is no padding to mask), and gives
the mean of each sequence's last hidden states.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

OPSET = 20
IR_VERSION = 9
WEIGHT_LEVELS = 63
"""Seven bits: with eight, the integer products overflow on processors without VNNI."""


def bert_graph(config_file: Path, weights_file: Path) -> bytes:
    config = json.loads(config_file.read_text(encoding="utf-8"))
    for key, wanted in (
        ("model_type", "bert"),
        ("hidden_act", "gelu"),
        ("position_embedding_type", "absolute"),
    ):
        if config.get(key, wanted) != wanted:
            raise ValueError(f"its {key} is {config[key]}, and only {wanted} is supported")
    with safe_open(weights_file, framework="numpy") as weights:
        return _Bert(config, weights).serialized()


def _quantized(rows: NDArray[np.float32], levels: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and for each row the scale that restores it."""
    scale = np.maximum(np.maximum(rows.max(axis=1), -rows.min(axis=1)), 1e-12) / levels
    rows /= scale[:, None]
    return np.rint(rows, out=rows).astype(np.int8), scale.astype(np.float32)


class _Bert:
    """Each method adds nodes and returns the name of their output."""

    def __init__(self, config: dict[str, Any], weights: Any) -> None:
        self.config = config
        self.weights = weights
        self.prefix = "bert." if any(key.startswith("bert.") for key in weights.keys()) else ""  # noqa: SIM118
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def serialized(self) -> bytes:
        hidden = self.embeddings("ids")
        for layer in range(self.config["num_hidden_layers"]):
            hidden = self.layer(hidden, f"encoder.layer.{layer}")
        mean = self.node("ReduceMean", hidden, self.constant([1]), keepdims=0)
        graph = helper.make_graph(
            self.nodes,
            "bert",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "tokens"])],
            [helper.make_tensor_value_info(mean, TensorProto.FLOAT, ["batch", self.config["hidden_size"]])],
            self.constants,
        )
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
        )
        return bytes(model.SerializeToString())

    def embeddings(self, ids: str) -> str:
        table, scale = _quantized(self.weight("embeddings.word_embeddings.weight"), 127)
        words = self.node(
            "Mul",
            self.node("Cast", self.node("Gather", self.constant(table), ids), to=TensorProto.FLOAT),
            self.node("Gather", self.constant(scale[:, None]), ids),
        )
        places = self.weight("embeddings.position_embeddings.weight")
        places += self.weight("embeddings.token_type_embeddings.weight")[0]
        used = self.node("Slice", self.constant(places), self.constant([0]), self.node("Shape", ids, start=1))
        return self.norm(self.node("Add", words, used), "embeddings.LayerNorm")

    def layer(self, hidden: str, name: str) -> str:
        attended = self.dense(self.bytes_of(self.attention(hidden, name)), f"{name}.attention.output.dense")
        hidden = self.norm(self.node("Add", hidden, attended), f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(self.bytes_of(hidden), f"{name}.intermediate.dense"))
        narrow = self.dense(self.bytes_of(wide), f"{name}.output.dense")
        return self.norm(self.node("Add", hidden, narrow), f"{name}.output.LayerNorm")

    def attention(self, hidden: str, name: str) -> str:
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads
        inputs = self.bytes_of(hidden)

        def by_head(part: str, order: list[int]) -> str:
            projected = self.dense(inputs, f"{name}.attention.self.{part}")
            split = self.node("Reshape", projected, self.constant([0, 0, heads, width]))
            return self.node("Transpose", split, perm=order)

        scores = self.node("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        shares = self.node("Softmax", self.node("Mul", scores, self.constant(np.float32(width**-0.5))))
        mixed = self.node("MatMul", shares, by_head("value", [0, 2, 1, 3]))
        return self.node(
            "Reshape", self.node("Transpose", mixed, perm=[0, 2, 1, 3]), self.constant([0, 0, -1])
        )

    def bytes_of(self, values: str) -> tuple[str, str]:
        """Activations as bytes with a scale per token, so that no vector depends on the rest of its batch."""
        largest = self.node("ReduceMax", self.node("Abs", values), self.constant([-1]))
        scale = self.node("Add", largest, self.constant(np.float32(1e-12)))
        step, zero = self.constant(np.float32(1 / 127)), self.constant(np.uint8(128))
        whole = self.node("QuantizeLinear", self.node("Div", values, scale), step, zero)
        return whole, scale

    def dense(self, inputs: tuple[str, str], name: str) -> str:
        whole, token_scale = inputs
        matrix, scale = _quantized(self.weight(f"{name}.weight"), WEIGHT_LEVELS)
        product = self.node("MatMulInteger", whole, self.constant(matrix.T), self.constant(np.uint8(128)))
        scaled = self.node(
            "Mul", self.node("Cast", product, to=TensorProto.FLOAT), self.constant(scale / 127)
        )
        return self.node(
            "Add", self.node("Mul", scaled, token_scale), self.constant(self.weight(f"{name}.bias"))
        )

    def norm(self, values: str, name: str) -> str:
        gain, bias = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        epsilon = float(self.config.get("layer_norm_eps", 1e-12))
        return self.node("LayerNormalization", values, gain, bias, epsilon=epsilon)

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.require(self.weights.get_tensor(self.prefix + name), np.float32, "W")

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
