"""A tiny BERT with random weights, and what it computes by the textbook."""

import json

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy.special import erf, softmax
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

LETTERS = "abcdefghijklmnopqrstuvwxyz"
VOCABULARY = ["[UNK]", "lion", "sea", "animal", "cat", *LETTERS, *(f"##{letter}" for letter in LETTERS)]
WIDTH, HEADS, LAYERS, MOST_TOKENS = 32, 2, 2, 12


def write_model(folder, seed=0):
    random, weights = np.random.default_rng(seed), {}

    def add(name, *shape, mean=0.0, spread=0.2):
        weights[name] = random.normal(mean, spread, shape).astype(np.float32)

    for name, rows in {"word": len(VOCABULARY), "position": MOST_TOKENS, "token_type": 2}.items():
        add(f"embeddings.{name}_embeddings.weight", rows, WIDTH, spread=1 if name == "word" else 0.3)
    layers = [f"encoder.layer.{layer}" for layer in range(LAYERS)]
    for name in ["embeddings", *(f"{layer}.{part}" for layer in layers for part in ("attention.output", "output"))]:
        add(f"{name}.LayerNorm.weight", WIDTH, mean=1)
        add(f"{name}.LayerNorm.bias", WIDTH)
    shapes = {f"attention.{part}": (WIDTH, WIDTH) for part in ("self.query", "self.key", "self.value", "output.dense")}
    shapes |= {"intermediate.dense": (2 * WIDTH, WIDTH), "output.dense": (WIDTH, 2 * WIDTH)}
    for layer in layers:
        for name, shape in shapes.items():
            add(f"{layer}.{name}.weight", *shape)
            add(f"{layer}.{name}.bias", shape[0])
    folder.mkdir(parents=True, exist_ok=True)
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    config |= {"num_hidden_layers": LAYERS, "num_attention_heads": HEADS}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "sentence_bert_config.json").write_text(json.dumps({"max_seq_length": MOST_TOKENS}))
    tokenizer = Tokenizer(models.WordPiece({token: number for number, token in enumerate(VOCABULARY)}))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    tokenizer.save(folder / "tokenizer.json")
    return folder


def token_vectors(folder, tokens):
    weights = load_file(folder / "model.safetensors")

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    rows = {"word": [VOCABULARY.index(token) for token in tokens], "position": range(len(tokens)), "token_type": [0]}
    x = norm(sum(weights[f"embeddings.{name}_embeddings.weight"][ids] for name, ids in rows.items()), "embeddings")
    for layer in (f"encoder.layer.{layer}" for layer in range(LAYERS)):
        parts = [np.hsplit(dense(x, f"{layer}.attention.self.{part}"), HEADS) for part in ("query", "key", "value")]
        heads = [softmax(q @ k.T / np.sqrt(WIDTH / HEADS), axis=1) @ v for q, k, v in zip(*parts, strict=True)]
        x = norm(x + dense(np.hstack(heads), f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        inner = dense(x, f"{layer}.intermediate.dense")
        x = norm(x + dense(inner * (1 + erf(inner / np.sqrt(2))) / 2, f"{layer}.output.dense"), f"{layer}.output")
    return x
