"""A tiny BERT with random weights, and a plain numpy reading of it to check the ONNX graph against."""

import json
import math
import string

import numpy as np
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors


def write_tiny_bert(folder, seed=0, **changes):
    folder.mkdir(parents=True, exist_ok=True)
    letters = string.ascii_lowercase + string.digits
    tokens = ["[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters)]
    tokenizer = Tokenizer(models.WordPiece({token: n for n, token in enumerate(tokens)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))

    width, wide = 32, 64
    config = {"model_type": "bert", "hidden_size": width, "num_attention_heads": 4, "num_hidden_layers": 2}
    (folder / "config.json").write_text(json.dumps(config | changes))
    random = np.random.default_rng(seed)
    weights = {
        f"embeddings.{name}_embeddings.weight": random.normal(0, spread, (rows, width))
        for name, rows, spread in [("word", len(tokens), 1), ("position", 128, 0.5), ("token_type", 2, 0.3)]
    }
    dense = {f"attention.self.{part}": (width, width) for part in ("query", "key", "value")}
    dense |= {"attention.output.dense": (width, width)}
    dense |= {"intermediate.dense": (wide, width), "output.dense": (width, wide)}
    norms = ["embeddings.LayerNorm"]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        norms += [f"{layer}.attention.output.LayerNorm", f"{layer}.output.LayerNorm"]
        for name, shape in dense.items():
            weights[f"{layer}.{name}.weight"] = random.normal(0, 0.2, shape)
            weights[f"{layer}.{name}.bias"] = random.normal(0, 0.1, shape[0])
    for name in norms:
        weights[f"{name}.weight"] = random.normal(1, 0.2, width)
        weights[f"{name}.bias"] = random.normal(0, 0.1, width)
    save_file(
        {name: value.astype(np.float32) for name, value in weights.items()}, folder / "model.safetensors"
    )
    return folder


def reference_vector(folder, text):
    config = json.loads((folder / "config.json").read_text())
    weights = load_file(folder / "model.safetensors")
    ids = Tokenizer.from_file(str(folder / "tokenizer.json")).encode(text).ids

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        standard = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
        return standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def head(query, key, value):
        shares = np.exp(query @ key.T / math.sqrt(query.shape[1]))
        return shares / shares.sum(axis=1, keepdims=True) @ value

    x = (
        weights["embeddings.word_embeddings.weight"][ids]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    x = norm(x + weights["embeddings.position_embeddings.weight"][: len(ids)], "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [
            np.hsplit(dense(x, f"{layer}.attention.self.{part}"), config["num_attention_heads"])
            for part in ("query", "key", "value")
        ]
        attended = dense(np.hstack(list(map(head, *parts))), f"{layer}.attention.output.dense")
        x = norm(x + attended, f"{layer}.attention.output.LayerNorm")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide = wide * (1 + np.vectorize(math.erf)(wide / math.sqrt(2))) / 2
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm")
    return x.mean(axis=0) / np.linalg.norm(x.mean(axis=0))
