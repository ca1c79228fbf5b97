"""all-MiniLM-L6-v2 in PyTorch, with the prior's heads on top. It runs short texts with no padding."""

import itertools
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import snapshot_download
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import nn
from torch.nn import functional

BASE_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, LAYERS, ATTENTION_HEADS, MOST_TOKENS = 384, 6, 12, 48
HEADS = {"as_child": 192, "as_descendant": 192, "as_parent": 192, "synonym": 192, "topic": 384, "termhood": 1}


def base_folder():
    return Path(snapshot_download(BASE_MODEL, allow_patterns=["config.json", "tokenizer.json", "model.safetensors"]))


def tokenize(texts):
    """Token ids, each list from [CLS] to [SEP]."""
    tokenizer = Tokenizer.from_file(base_folder() / "tokenizer.json")
    tokenizer.padding = tokenizer.truncation = None
    return [encoding.ids[:MOST_TOKENS] for encoding in tokenizer.compile().encode_batch(list(texts))]


class Network(nn.Module):
    """The word embeddings stay as they are, so that words which no example has keep their meaning."""

    def __init__(self):
        super().__init__()
        weights = load_file(base_folder() / "model.safetensors")
        self.fixed = {name: value for name, value in weights.items() if name.endswith("_embeddings.weight")}
        learned = [name for name in weights if name.startswith(("encoder.", "embeddings.LayerNorm"))]
        self.body = nn.ParameterDict({name.replace(".", "/"): weights[name] for name in learned})
        self.heads = nn.ModuleDict({name: nn.Linear(WIDTH, size) for name, size in HEADS.items()})
        # Every head starts as the base model's similarity, which is already a fair guess at each relation.
        rotation = nn.init.orthogonal_(torch.empty(WIDTH, WIDTH))
        for name, head in self.heads.items():
            head.weight.data = (torch.eye(WIDTH) if name == "topic" else rotation[: HEADS[name]]).clone()
            head.bias.data.zero_()

    def forward(self, texts):
        """A unit vector for each list of token ids: the mean of its tokens' vectors."""
        order = np.argsort([len(ids) for ids in texts], kind="stable")
        shapes = [(len(list(same)), size) for size, same in itertools.groupby(len(texts[row]) for row in order)]
        sizes = [count * length for count, length in shapes]
        ids = torch.tensor([token for row in order for token in texts[row]])
        positions = torch.cat([torch.arange(length).repeat(count) for count, length in shapes])
        hidden = self.fixed["embeddings.word_embeddings.weight"][ids]
        hidden += self.fixed["embeddings.position_embeddings.weight"][positions]
        hidden += self.fixed["embeddings.token_type_embeddings.weight"][0]
        hidden = self._normalized(hidden, "embeddings").bfloat16()
        for layer in range(LAYERS):
            name = f"encoder/layer/{layer}"
            parts = [self._dense(hidden, f"{name}/attention/self/{part}") for part in ("query", "key", "value")]
            groups = zip(shapes, *(part.split(sizes) for part in parts), strict=True)
            attended = torch.cat([_attend(*group) for group in groups])
            hidden = self._residual(attended, hidden, f"{name}/attention/output")
            inner = functional.gelu(self._dense(hidden, f"{name}/intermediate/dense"))
            hidden = self._residual(inner, hidden, f"{name}/output")
        groups = zip(shapes, hidden.float().split(sizes), strict=True)
        pooled = torch.cat([tokens.view(*shape, WIDTH).mean(1) for shape, tokens in groups])
        return functional.normalize(pooled[np.argsort(order)])

    def base_weights(self):
        """The tuned weights, under the base model's names."""
        return self.fixed | {name.replace("/", "."): value.detach() for name, value in self.body.items()}

    def _affine(self, name, like):
        return self.body[f"{name}/weight"].to(like.dtype), self.body[f"{name}/bias"].to(like.dtype)

    def _dense(self, hidden, name):
        return functional.linear(hidden, *self._affine(name, hidden))

    def _normalized(self, hidden, name):
        weight, bias = self.body[f"{name}/LayerNorm/weight"], self.body[f"{name}/LayerNorm/bias"]
        return functional.layer_norm(hidden, (WIDTH,), weight, bias, 1e-12)

    def _residual(self, branch, trunk, name):
        return self._normalized(self._dense(branch, f"{name}/dense") + trunk, name)


@torch.no_grad()
def encode(network, texts):
    """The vectors of many lists of token ids, a batch at a time."""
    return torch.cat([network(texts[start : start + 512]) for start in range(0, len(texts), 512)])


def _attend(shape, *parts):
    """Self-attention within each of some texts that all have the same length."""
    query, key, value = (part.float().view(*shape, ATTENTION_HEADS, -1).transpose(1, 2) for part in parts)
    attended = functional.scaled_dot_product_attention(query, key, value)
    return attended.transpose(1, 2).reshape(-1, WIDTH).bfloat16()
