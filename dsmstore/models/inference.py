"""Running a transformer's ONNX graph over many short texts."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.resources import Resources

BATCH_TOKENS = 256  # a batch this small stays in a core's cache


class Inference:
    """Turns texts into unit vectors. A text's vector does not depend on the others. Threads may share this.

    `inputs` makes the graph's inputs from a matrix of token ids, which has a row for each text.
    `pooling` says how the vectors of a text's tokens become one: their "mean", or the first token's ("cls").
    """

    def __init__(
        self,
        graph: bytes,
        tokenizer_file: Path,
        most_tokens: int,
        inputs: Callable[[Array], dict[str, Array]] | None = None,
        pooling: str = "mean",
    ) -> None:
        import onnxruntime
        from llvmlite.binding import get_host_cpu_features
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        if not any(on for feature, on in get_host_cpu_features().items() if feature.endswith("vnni")):
            options.add_session_config_entry("session.x64quantprecision", "1")  # slower, but no sum overflows
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.padding, tokenizer.truncation = None, Truncation(most_tokens)
        self._tokenizer, self._inputs, self._pooling = tokenizer.compile(), inputs or self._usual_inputs, pooling
        self.dimensions: int = self._run(np.array([self._tokenizer.encode("a").ids])).shape[1]

    def encode(self, texts: Sequence[str], resources: Resources | None = None) -> Array:
        """Return a unit vector for each text. With `resources`, all of its threads do the work."""
        ids = [encoding.ids for encoding in self._tokenizer.encode_batch(list(texts))]
        batches = list(_batches(np.array([len(tokens) for tokens in ids], int)))
        matrices = (np.array([ids[row] for row in rows]) for rows in batches)
        vectors = np.empty((len(texts), self.dimensions), np.float32)
        for rows, encoded in zip(batches, (resources.map if resources else map)(self._run, matrices), strict=True):
            vectors[rows] = encoded
        return vectors

    def _usual_inputs(self, ids: Array) -> dict[str, Array]:
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return {wanted.name: known[wanted.name] for wanted in self._session.get_inputs()}

    def _run(self, ids: Array) -> Array:
        pooled = self._session.run(None, self._inputs(ids))[0]
        if pooled.ndim == 3:
            pooled = pooled[:, 0] if self._pooling == "cls" else pooled.mean(axis=1)
        unit: Array = pooled / np.maximum(np.linalg.norm(pooled, axis=1, keepdims=True), 1e-12)
        return unit


def _batches(lengths: Array) -> Iterator[Array]:
    """Positions of texts, in batches of one length each, so that no work goes into padding."""
    for length in np.unique(lengths):
        rows, step = np.flatnonzero(lengths == length), max(1, BATCH_TOKENS // max(1, length))
        yield from np.split(rows, range(step, len(rows), step))
