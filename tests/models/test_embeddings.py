import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download

from moot.errors import InputError
from moot.models.embeddings import LocalEmbeddings


@pytest.fixture(scope="module")
def model():
    pytest.importorskip("sentence_transformers")
    model = LocalEmbeddings()
    model.load()
    return model


@pytest.fixture
def pooled(model, workspace):
    """The default model's files, with another pooling."""

    def pooled(config):
        folder = workspace / "model"
        (folder / "1_Pooling").mkdir(parents=True)
        (folder / "1_Pooling/config.json").write_text(json.dumps({"word_embedding_dimension": 384, **config}))
        for path in Path(
            hf_hub_download(model.model, "modules.json", local_files_only=True)
        ).parent.iterdir():
            if path.is_file():
                (folder / path.name).symlink_to(path)
        return LocalEmbeddings(str(folder))

    return pooled


def test_meaning_and_length(model):
    vectors = np.array(model.embed_documents(["A cat sleeps.", "The kitten is napping.", "Taxes rose.", ""]))
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.5 > vectors[0] @ vectors[2]


def test_a_late_difference_counts(model):
    start = "The library reopened after a long renovation. " * 40
    one, other = model.embed_documents([start + "Cats purr. " * 60, start + "Taxes rose. " * 60])
    assert np.dot(one, other) < 0.95


def test_batches_and_threads_agree(model):
    texts = ["word " * count for count in (30, 1, 9, 4)]
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(LocalEmbeddings().embed_query, texts))
    assert np.allclose(alone, model.embed_documents(texts), atol=1e-4)


def test_pooling_follows_the_config_and_loading_is_quiet(model, pooled, capfd):
    first = pooled({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}).embed_query("A cat.")
    states = model.load().encode("A cat.", output_value="token_embeddings").cpu().numpy()
    for vector, expected in [(first, states[0]), (model.embed_query("A cat."), states.mean(0))]:
        assert np.allclose(vector, expected / np.linalg.norm(expected), atol=1e-4)
    assert capfd.readouterr() == ("", "")


def test_what_cannot_load_names_the_fix(monkeypatch):
    lazy = LocalEmbeddings("./absent")
    with pytest.raises(InputError, match="Name a sentence-transformers model"):
        lazy.embed_query("a")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(InputError, match=r"\.\[local\]"):
        lazy.load()
