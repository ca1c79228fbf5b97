"""Texts to unit vectors, by a pretrained sentence encoder on ONNX Runtime."""

import os
from collections.abc import Sequence
from importlib.util import find_spec

from dsmstore.errors import InputError, missing_extra
from dsmstore.formats.arrays import Array
from dsmstore.models.embeddings.pretrained import WEIGHTS, Pretrained, fetch_model, recorded_model
from dsmstore.models.embeddings.settings import DEFAULT_ENCODER, PRIOR_MODEL
from dsmstore.models.inference import Inference
from dsmstore.models.prior import encoder as prior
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
        self.dimensions, self.file_bytes = self._inference.dimensions, file.stat().st_size

    def record(self) -> dict[str, str]:
        return self.model.record()

    def encode(self, texts: Sequence[str], resources: Resources | None = None) -> Array:
        """Return a unit vector for each text, using all threads. A text beyond the model's length limit is cut."""
        return self._inference.encode([text.lower() for text in texts] if self._lower_case else texts, resources)


class PriorEncoder:
    """The model that is installed with dsmstore, used as any other encoder. Its name is "prior"."""

    dimensions, file_bytes = prior.DIMENSIONS, prior.FILE_BYTES

    def record(self) -> dict[str, str]:
        return {"name": PRIOR_MODEL, "digest": prior.model_version()}

    def encode(self, texts: Sequence[str], resources: Resources | None = None) -> Array:
        return prior.encode(texts, resources).vectors


def load_encoder(model: str | os.PathLike[str] = DEFAULT_ENCODER) -> Encoder | PriorEncoder:
    """Load an encoder from a folder, or by its name on the Hugging Face hub, in which case it is downloaded once."""
    if model == PRIOR_MODEL:
        return PriorEncoder()
    require_extra()
    return Encoder(fetch_model(model))


def reload_encoder(record: dict[str, str]) -> Encoder | PriorEncoder:
    """Load the encoder that made an embedding, to make it again. The same version is downloaded if need be."""
    if record["name"] == PRIOR_MODEL:
        return PriorEncoder()
    require_extra()
    model = recorded_model(record) or fetch_model(record["name"], record.get("revision"))
    if not model.matches(record):
        cause = "the model has changed since the embedding was made"
        raise InputError(model.name, cause, "To use it as it is now, name it with: dsmstore vectors encode --model")
    return Encoder(model)


def recorded_encoder(record: dict[str, str]) -> Encoder | PriorEncoder | None:
    """The encoder that made an embedding, if this machine can run it without a download."""
    if record["name"] == PRIOR_MODEL:
        return PriorEncoder() if record == PriorEncoder().record() else None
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
