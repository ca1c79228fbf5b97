"""Texts to unit vectors, by a pretrained sentence encoder on ONNX Runtime."""

import os
from collections.abc import Sequence
from importlib.util import find_spec

from dsmstore.errors import InputError, missing_extra
from dsmstore.formats.arrays import Array
from dsmstore.models.embeddings.inference import Inference
from dsmstore.models.embeddings.pretrained import WEIGHTS, Pretrained, fetch_model, recorded_model
from dsmstore.models.embeddings.settings import DEFAULT_ENCODER
from dsmstore.resources import Resources

LIBRARIES = ("huggingface_hub", "onnx", "safetensors")
MOST_TOKENS = 256
POOLINGS = {"mean_tokens": "mean", "cls_token": "cls"}


class Encoder:
    """A pretrained model that is ready to run. Threads may share it."""

    def __init__(self, model: Pretrained) -> None:
        import onnx

        from dsmstore.models.embeddings.quantize import quantize
        from dsmstore.models.embeddings.transformer import Transformer

        self.model, pooling, file = model, _pooling(model), model.require_network()
        settings = model.settings("sentence_bert_config.json")
        self._lower_case = bool(settings.get("do_lower_case"))
        try:
            transformer = Transformer(file, model.settings("config.json")) if file.name == WEIGHTS else None
            graph = transformer.graph() if transformer else onnx.load(file)
            quantize(graph)
            self._inference = Inference(
                graph.SerializeToString(),
                model.folder / "tokenizer.json",
                most_tokens=settings.get("max_seq_length") or MOST_TOKENS,
                inputs=transformer.inputs if transformer else None,
                pooling=pooling,
            )
        except Exception as error:  # these libraries raise nothing narrower
            cause = f"the model cannot be run ({str(error).strip()[:200]})"
            raise InputError(model.name, cause, "Fetch it again, or give another --model") from None
        self.dimensions = self._inference.dimensions

    def encode(self, texts: Sequence[str], resources: Resources | None = None) -> Array:
        """A row of unit length for each text, on all threads of `resources`. A long text is cut as the model says."""
        return self._inference.encode([text.lower() for text in texts] if self._lower_case else texts, resources)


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
