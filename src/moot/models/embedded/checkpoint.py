"""Finds a model's files, downloading them if need be, and reads them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging import CRITICAL
from typing import Any

import torch
from huggingface_hub import snapshot_download
from huggingface_hub.errors import GatedRepoError, HFValidationError, RepositoryNotFoundError
from huggingface_hub.utils import logging as hub_logging
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase
from transformers.utils import logging

from moot.errors import InputError
from moot.workspace.folders import typed_path

Checkpoint = tuple[PreTrainedModel, PreTrainedTokenizerBase]

_WANTED = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
# Other copies of the same weights.
_UNWANTED = ["*/*", "consolidated*"]
_HOW_TO_NAME = "Give -m a folder, or a Hugging Face name such as HuggingFaceTB/SmolLM2-360M-Instruct."


def read_checkpoint(name: str, dtype: torch.dtype | str) -> Checkpoint:
    path = typed_path(name)
    if name and (path.exists() or name.startswith((".", "~")) or path.is_absolute()):
        if not (path / "config.json").is_file():
            raise InputError(f"'{name}' is not a folder with a config.json. {_HOW_TO_NAME}")
        return _read(name, str(path), dtype)
    # A model that is already here needs no network. One that fails to read may be half downloaded.
    with suppress(InputError):
        return _read(name, name, dtype)
    return _read(name, _download(name), dtype)


def _download(name: str) -> str:
    level = hub_logging.get_verbosity()
    hub_logging.set_verbosity(CRITICAL)
    try:
        return snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED)
    except GatedRepoError as error:
        raise InputError(
            f"The model '{name}' is gated. Accept its terms on Hugging Face, then set HF_TOKEN."
        ) from error
    except (RepositoryNotFoundError, HFValidationError) as error:
        raise InputError(
            f"There is no model '{name}'. {_HOW_TO_NAME} A private model needs HF_TOKEN, "
            "and a model on a server needs --base-url."
        ) from error
    except Exception as error:
        raise InputError(
            f"Could not download '{name}': {first_line(error)} Check the name, the network and "
            "HF_HUB_OFFLINE, or give -m a folder that holds the model."
        ) from error
    finally:
        hub_logging.set_verbosity(level)


def _read(name: str, source: str, dtype: torch.dtype | str) -> Checkpoint:
    try:
        with quietly():
            tokenizer = AutoTokenizer.from_pretrained(source, local_files_only=True, trust_remote_code=False)
            loaded: Any = AutoModelForCausalLM.from_pretrained(
                source,
                dtype=dtype,
                local_files_only=True,
                trust_remote_code=False,
                use_safetensors=True,
                output_loading_info=True,
            )
    except Exception as error:
        raise InputError(
            f"Could not load '{name}': {first_line(error)} The embedded model needs a causal language "
            "model with a tokenizer, safetensors weights and no custom code. Serve any other with --base-url."
        ) from error
    model, report = loaded
    # transformers fills missing weights with random numbers.
    if missing := report["missing_keys"]:
        raise InputError(f"'{name}' lacks weights, such as {min(missing)}. Download or export it again.")
    if not tokenizer.chat_template:
        raise InputError(f"'{name}' has no chat template. Use the model's instruct or chat version.")
    return model, tokenizer


@contextmanager
def quietly() -> Iterator[None]:
    level = logging.get_verbosity()
    logging.set_verbosity(CRITICAL)
    hook = logging.set_tqdm_hook(lambda bar, args, kwargs: bar(*args, **kwargs | {"disable": True}))
    try:
        yield
    finally:
        logging.set_tqdm_hook(hook)
        logging.set_verbosity(level)


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".") + "."
