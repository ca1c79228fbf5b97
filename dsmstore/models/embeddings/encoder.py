"""Texts to unit vectors, by a pretrained sentence encoder on ONNX Runtime."""

import os
from collections.abc import Iterator, Sequence
from importlib.util import find_spec

import numpy as np

from dsmstore.errors import InputError, missing_extra
from dsmstore.formats.arrays import Array
from dsmstore.models.embeddings.pretrained import WEIGHTS, Pretrained, fetch_model, recorded_model
from dsmstore.models.embeddings.settings import DEFAULT_ENCODER
from dsmstore.resources import Resources

LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
# A batch this small stays in a core's cache.
BATCH_TOKENS = 256
MOST_TOKENS = 256
POOLINGS = {"mean_tokens": "mean", "cls_token": "cls"}


class Encoder:
    """A text's vector does not depend on the texts that are encoded with it. Threads may share an encoder."""

    def __init__(self, model: Pretrained) -> None:
        import onnx
        import onnxruntime
        from llvmlite.binding import get_host_cpu_features
        from tokenizers import Tokenizer, Truncation

        from dsmstore.models.embeddings.quantize import quantize
        from dsmstore.models.embeddings.transformer import Transformer

        self.model, self._pooling, file = model, _pooling(model), model.require_network()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        if not any(on for feature, on in get_host_cpu_features().items() if feature.endswith("vnni")):
            options.add_session_config_entry("session.x64quantprecision", "1")  # slower, but no sum overflows
        onnxruntime.disable_telemetry_events()
        settings = model.settings("sentence_bert_config.json")
        self._lower_case = bool(settings.get("do_lower_case"))
        try:
            tokenizer = Tokenizer.from_file(model.folder / "tokenizer.json")
            tokenizer.padding, tokenizer.truncation = None, Truncation(settings.get("max_seq_length") or MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._transformer = Transformer(file, model.settings("config.json")) if file.name == WEIGHTS else None
            graph = self._transformer.graph() if self._transformer else onnx.load(file)
            quantize(graph)
            self._session = onnxruntime.InferenceSession(graph.SerializeToString(), options, ["CPUExecutionProvider"])
            self.dimensions: int = self._run(np.array([self._tokenizer.encode("a").ids])).shape[1]
        except Exception as error:  # these libraries raise nothing narrower
            cause = f"the model cannot be run ({str(error).strip()[:200]})"
            raise InputError(model.name, cause, "Fetch it again, or give another --model") from None

    def encode(self, texts: Sequence[str], resources: Resources | None = None) -> Array:
        """A row of unit length for each text, on all threads of `resources`. A long text is cut as the model says."""
        cased = [text.lower() for text in texts] if self._lower_case else list(texts)
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch(cased)]
        batches = list(_batches(np.array([len(tokens) for tokens in ids], int)))
        matrices = (np.array([ids[row] for row in rows]) for rows in batches)
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for rows, encoded in zip(batches, (resources.map if resources else map)(self._run, matrices), strict=True):
            vectors[rows] = encoded
        return vectors

    def _run(self, ids: Array) -> Array:
        if self._transformer:
            inputs = self._transformer.inputs(ids)
        else:
            known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            inputs = {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}
        pooled = self._session.run(None, inputs)[0]
        if pooled.ndim == 3:
            pooled = pooled[:, 0] if self._pooling == "cls" else pooled.mean(axis=1)
        unit: Array = pooled / np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-12)
        return unit


def load_encoder(model: str | os.PathLike[str] = DEFAULT_ENCODER) -> Encoder:
    """From a folder, or by its name on the hub, in which case it is downloaded once."""
    require_extra()
    return Encoder(fetch_model(model))


def recorded_encoder(record: dict[str, str]) -> Encoder | None:
    """The encoder that made an embedding, if this machine can run it without a download."""
    model = recorded_model(record) if is_installed() else None
    return Encoder(model) if model else None


def require_extra() -> None:
    if not is_installed():
        raise missing_extra("Encoding", "encoder")


def is_installed() -> bool:
    return all(find_spec(library) for library in LIBRARIES)


def _batches(lengths: Array) -> Iterator[Array]:
    """Positions of texts, in batches of one length each, so that no work goes into padding."""
    for length in np.unique(lengths):
        rows, step = np.flatnonzero(lengths == length), max(1, BATCH_TOKENS // max(1, length))
        yield from np.split(rows, range(step, len(rows), step))


def _pooling(model: Pretrained) -> str:
    """How token vectors become one: `mean`, unless the model's settings say `cls`."""
    steps = {module["type"].rpartition(".")[2] for module in model.settings("modules.json")}
    settings = model.settings("1_Pooling/config.json")
    modes = [name.removeprefix("pooling_mode_") for name, on in settings.items() if "_mode_" in name and on]
    pooling = settings.get("pooling_mode") or "+".join(POOLINGS.get(mode, mode) for mode in modes) or "mean"
    unknown = sorted(steps - {"Transformer", "Pooling", "Normalize"} | {str(pooling)} - {*POOLINGS.values()})
    if unknown:
        cure = "Give a model that takes the mean of its tokens, or its first"
        raise InputError(model.name, f"it needs a step that cannot be run ({', '.join(unknown)})", cure)
    return str(pooling)
