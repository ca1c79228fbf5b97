"""A pretrained sentence encoder's files, from a folder or from the Hugging Face hub."""

import hashlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dsmstore.errors import InputError, ServiceError, UsageError

WEIGHTS = "model.safetensors"
GRAPHS = ("onnx/model.onnx", "model.onnx")
SETTINGS = ("config.json", "tokenizer.json", "modules.json", "sentence_bert_config.json", "1_Pooling/config.json")
# The architectures whose graph `transformer.py` makes from their weights. Any other needs an ONNX file.
ARCHITECTURES = ("bert", "mpnet", "roberta", "xlm-roberta")


@dataclass(frozen=True)
class Pretrained:
    """A model on this machine. `name` is its name on the hub, with the commit as `revision`, or else its folder."""

    name: str
    folder: Path
    revision: str | None = None

    def settings(self, file: str) -> Any:
        """What a JSON file of the model holds, or nothing if there is no such file."""
        path = self.folder / file
        try:
            return json.loads(path.read_bytes()) if path.exists() else {}
        except ValueError as error:
            raise InputError(str(path), f"it is not JSON ({error})", "Fetch the model again") from None

    @property
    def has_known_architecture(self) -> bool:
        config = self.settings("config.json")
        usual = config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
        return usual and config.get("model_type") in ARCHITECTURES

    @property
    def network(self) -> Path | None:
        """Return the file that holds the model's weights."""
        files = (WEIGHTS, *GRAPHS) if self.has_known_architecture else GRAPHS
        return next((self.folder / file for file in files if (self.folder / file).is_file()), None)

    def require_network(self) -> Path:
        if self.network is None or not (self.folder / "tokenizer.json").is_file():
            cure = f"Give one that has tokenizer.json, and either model.onnx or the {WEIGHTS} of a BERT or MPNet"
            raise InputError(self.name, "it is not a sentence encoder that can be run", cure)
        return self.network

    def record(self) -> dict[str, str]:
        """Return the values that identify this model exactly, to be saved in an embedding's recipe."""
        if self.revision:
            return {"name": self.name, "revision": self.revision}
        settings = hashlib.sha256(json.dumps([self.settings(file) for file in SETTINGS]).encode()).hexdigest()
        with self.require_network().open("rb") as file:
            return {"name": self.name, "digest": hashlib.file_digest(file, "sha256").hexdigest(), "settings": settings}

    def matches(self, record: dict[str, str]) -> bool:
        """Whether this is the model that made an embedding."""
        return self.network is not None and record.items() <= self.record().items()


def fetch_model(model: str | os.PathLike[str], revision: str | None = None) -> Pretrained:
    """The model in a folder, or else the hub's model of that name. Nothing else in dsmstore downloads.

    `revision` is a commit on the hub. By default it is the newest.
    """
    folder = Path(model).expanduser()
    if folder.is_dir():
        return Pretrained(str(folder.resolve()), folder.resolve())
    if not isinstance(model, str) or folder.exists() or model.count("/") != 1 or model.startswith(("/", ".", "~")):
        raise UsageError(f"{model} is no folder. Give --model a folder, or a name on the hub such as OWNER/MODEL.")
    found = _download(model, revision, SETTINGS)
    for file in (WEIGHTS, *GRAPHS) if found.has_known_architecture else GRAPHS:
        if found.network is None:
            _download(model, found.revision, (file, f"{file}_data"))
    return found


def recorded_model(record: dict[str, str]) -> Pretrained | None:
    """Return exactly the model that an embedding's `record` describes, if this machine has it."""
    from huggingface_hub import try_to_load_from_cache

    name, revision = record["name"], record.get("revision")
    tokenizer = try_to_load_from_cache(name, "tokenizer.json", revision=revision) if revision else f"{name}/any"
    if not isinstance(tokenizer, str):
        return None
    model = Pretrained(name, Path(tokenizer).parent, revision)
    return model if model.matches(record) else None


def _download(name: str, revision: str | None, files: tuple[str, ...]) -> Pretrained:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars, enable_progress_bars

    had_bars = not are_progress_bars_disabled()
    disable_progress_bars()
    try:
        folder = Path(snapshot_download(name, revision=revision, allow_patterns=list(files)))
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise ServiceError(f"Cannot download {name} ({cause}). Check the name, or give --model a folder.") from None
    finally:
        if had_bars:
            enable_progress_bars()
    return Pretrained(name, folder, folder.name)
