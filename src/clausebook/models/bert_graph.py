"""Builds an 8-bit ONNX graph of a BERT or RoBERTa model from its safetensors, so that torch is not needed.

A graph takes `ids`, a batch of token sequences of one length (so there is no padding to mask). One that reads
a pair of texts also takes `segments`, which says for each token which of the two it is from.
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors import safe_open

from clausebook.models.catalogue import Output

OPSET = 20
IR_VERSION = 9
WEIGHT_LEVELS = 63
"""Seven bits: with eight, the integer products overflow on processors without VNNI."""


def bert_graph(config_file: Path, weights_file: Path, output: Output) -> bytes:
    config = json.loads(config_file.read_text(encoding="utf-8"))
    for key, wanted in (
        ("model_type", ("bert", "roberta")),
        ("hidden_act", ("gelu",)),
        ("position_embedding_type", ("absolute",)),
    ):
        if config.get(key, wanted[0]) not in wanted:
            raise ValueError(f"its {key} is {config[key]}, and only {' or '.join(wanted)} is supported")
    with safe_open(weights_file, framework="numpy") as weights:
        return _Bert(config, weights).serialized(output)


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
        self.roberta = config.get("model_type") == "roberta"
        self.names = {key.removeprefix("bert.").removeprefix("roberta."): key for key in weights.keys()}  # noqa: SIM118
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def serialized(self, output: Output) -> bytes:
        inputs = ["ids"] if output is Output.VECTOR else ["ids", "segments"]
        hidden = self.embeddings(*inputs)
        layers = self.config["num_hidden_layers"]
        for layer in range(layers):
            # A classifier reads the first token only, so its last layer need not work out the others.
            first_only = output is Output.CLASSES and layer == layers - 1
            hidden = self.layer(hidden, f"encoder.layer.{layer}", first_only)
        outputs = self.head(hidden, output)
        graph = helper.make_graph(
            self.nodes,
            "bert",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in inputs],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, size) for name, size in outputs.items()],
            self.constants,
        )
        model = helper.make_model(
            graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
        )
        return bytes(model.SerializeToString())

    def head(self, hidden: str, output: Output) -> dict[str, list[str | int]]:
        """The graph's outputs, with their shapes."""
        if output is Output.SPAN:
            return {self.exact_dense(hidden, "qa_outputs"): ["batch", "tokens", 2]}
        mean = self.node("ReduceMean", hidden, self.constant([1]), keepdims=0)
        if output is Output.VECTOR:
            return {mean: ["batch", self.config["hidden_size"]]}
        pooler, classifier = (
            ("classifier.dense", "classifier.out_proj") if self.roberta else ("pooler.dense", "classifier")
        )
        scores = self.exact_dense(self.node("Tanh", self.exact_dense(mean, pooler)), classifier)
        return {scores: ["batch", "classes"]}

    def embeddings(self, ids: str, segments: str | None = None) -> str:
        table, scale = _quantized(self.weight("embeddings.word_embeddings.weight"), 127)
        words = self.node(
            "Mul",
            self.node("Cast", self.node("Gather", self.constant(table), ids), to=TensorProto.FLOAT),
            self.node("Gather", self.constant(scale[:, None]), ids),
        )
        # RoBERTa counts positions from after its padding token.
        skipped = self.config.get("pad_token_id", 1) + 1 if self.roberta else 0
        places = self.weight("embeddings.position_embeddings.weight")[skipped:]
        kinds = self.weight("embeddings.token_type_embeddings.weight")
        if segments:
            both = kinds[[0, min(1, len(kinds) - 1)]]
            words = self.node("Add", words, self.node("Gather", self.constant(both), segments))
        else:
            places += kinds[0]
        used = self.node("Slice", self.constant(places), self.constant([0]), self.node("Shape", ids, start=1))
        return self.norm(self.node("Add", words, used), "embeddings.LayerNorm")

    def layer(self, hidden: str, name: str, first_only: bool) -> str:
        tokens = asking = self.bytes_of(hidden)
        if first_only:
            hidden = self.node("Slice", hidden, *(self.constant([at]) for at in (0, 1, 1)))
            asking = self.bytes_of(hidden)
        mixed = self.bytes_of(self.attention(asking, tokens, name))
        attended = self.dense(mixed, f"{name}.attention.output.dense")
        hidden = self.norm(self.node("Add", hidden, attended), f"{name}.attention.output.LayerNorm")
        wide = self.node("Gelu", self.dense(self.bytes_of(hidden), f"{name}.intermediate.dense"))
        narrow = self.dense(self.bytes_of(wide), f"{name}.output.dense")
        return self.norm(self.node("Add", hidden, narrow), f"{name}.output.LayerNorm")

    def attention(self, asking: tuple[str, str], tokens: tuple[str, str], name: str) -> str:
        heads = self.config["num_attention_heads"]
        width = self.config["hidden_size"] // heads

        def by_head(inputs: tuple[str, str], part: str, order: list[int]) -> str:
            projected = self.dense(inputs, f"{name}.attention.self.{part}")
            split = self.node("Reshape", projected, self.constant([0, 0, heads, width]))
            return self.node("Transpose", split, perm=order)

        query, key = by_head(asking, "query", [0, 2, 1, 3]), by_head(tokens, "key", [0, 2, 3, 1])
        scores = self.node("MatMul", query, key)
        shares = self.node("Softmax", self.node("Mul", scores, self.constant(np.float32(width**-0.5))))
        mixed = self.node("MatMul", shares, by_head(tokens, "value", [0, 2, 1, 3]))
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

    def exact_dense(self, values: str, name: str) -> str:
        product = self.node("MatMul", values, self.constant(self.weight(f"{name}.weight").T))
        return self.node("Add", product, self.constant(self.weight(f"{name}.bias")))

    def norm(self, values: str, name: str) -> str:
        gain, bias = (self.constant(self.weight(f"{name}.{part}")) for part in ("weight", "bias"))
        epsilon = float(self.config.get("layer_norm_eps", 1e-12))
        return self.node("LayerNormalization", values, gain, bias, epsilon=epsilon)

    def weight(self, name: str) -> NDArray[np.float32]:
        return np.require(self.weights.get_tensor(self.names[name]), np.float32, "W")

    def constant(self, value: Any) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name
