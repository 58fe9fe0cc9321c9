"""The model that turns a text into a vector: fetched on first use, and run on this machine."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Final

from golem.core.errors import BadInput, GolemError

if TYPE_CHECKING:
    from fastembed import TextEmbedding

NAME: Final = "Xenova/all-MiniLM-L6-v2"
FILES: Final = ("onnx/model.onnx", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "config.json")
_DIMENSIONS: Final = 384


class TextModelUnavailable(GolemError):
    """It cannot be downloaded, or does not run here."""


class TextModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def key(self) -> str:
        """A digest of its files, so that vectors from two models are never compared."""
        digest = hashlib.sha256()
        for name in FILES:
            try:
                with (self.folder / name).open("rb") as file:
                    digest.update(hashlib.file_digest(file, "sha256").digest())
            except OSError as failure:
                raise TextModelUnavailable(f"Cannot read {self.folder / name}: {failure.strerror}.") from None
        return digest.hexdigest()[:16]

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        try:
            return [vector.tolist() for vector in _loaded(self.folder).embed(list(texts), batch_size=32)]
        except Exception as failure:  # noqa: BLE001  (onnxruntime and tokenizers raise plain exceptions)
            raise TextModelUnavailable(f"The model in {self.folder} does not run ({_cause(failure)}).") from None


def open_text_model(cache_folder: Path, own_folder: Path | None, tell: Callable[[str], None]) -> TextModel:
    if own_folder:
        if missing := _missing(own_folder):
            raise BadInput(f"GOLEM_EMBEDDING_FOLDER ({own_folder}) lacks {missing}. It should be a copy of {NAME}.")
        return TextModel(own_folder)
    from huggingface_hub import snapshot_download  # slow to import

    def fetch(offline: bool) -> Path:
        into = cache_folder / "models"
        found = Path(snapshot_download(NAME, cache_dir=into, allow_patterns=list(FILES), local_files_only=offline))
        if missing := _missing(found):
            raise FileNotFoundError(f"{missing} did not arrive")
        return found

    with suppress(OSError):
        return TextModel(fetch(offline=True))
    tell(f"Downloading {NAME} (90 MB) from Hugging Face, once.")
    try:
        return TextModel(fetch(offline=False))
    except Exception as failure:  # noqa: BLE001  (the hub's errors are those of whichever HTTP client it uses)
        raise TextModelUnavailable(
            f"{NAME} could not be downloaded ({_cause(failure)}). GOLEM_EMBEDDING_FOLDER can name a copy of it."
        ) from None


@cache
def _loaded(folder: Path) -> "TextEmbedding":
    from fastembed import TextEmbedding  # slow to import
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(each["model"] != NAME for each in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(NAME, PoolingType.MEAN, True, ModelSource(hf=NAME), _DIMENSIONS)
    return TextEmbedding(NAME, str(folder), providers=["CPUExecutionProvider"], specific_model_path=str(folder))


def _missing(folder: Path) -> str | None:
    return next((name for name in FILES if not (folder / name).is_file()), None)


def _cause(failure: BaseException) -> str:
    while failure.__cause__:
        failure = failure.__cause__
    if status := getattr(getattr(failure, "response", None), "status_code", None):
        return f"HTTP {status}"  # its own words quote the URL, which for a mirror may hold a login
    return f"{type(failure).__name__}: {' '.join(str(failure).split())[:200].rstrip('.')}"
