import json
import shutil

import pytest

pytest.importorskip("transformers")

from huggingface_hub import constants
from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

from moot.errors import InputError
from moot.models.embedded import checkpoint


def edit_config(path, **changes):
    config = path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))


def add_custom_code(path):
    (path / "custom.py").write_text("raise SystemExit('custom code ran')")
    edit_config(
        path, model_type="custom", auto_map={"AutoConfig": "custom.C", "AutoModelForCausalLM": "custom.M"}
    )


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (shutil.rmtree, "not a folder with a config.json"),
        (lambda path: (path / "chat_template.jinja").unlink(), "no chat template"),
        (lambda path: (path / "model.safetensors").write_text("cut off"), "Could not load"),
        (lambda path: edit_config(path, num_hidden_layers=3), "lacks weights"),
        (add_custom_code, "custom code"),
    ],
)
def test_a_bad_folder(folder, tmp_path, spoil, message):
    path = shutil.copytree(folder, tmp_path / "copy")
    spoil(path)
    with pytest.raises(InputError, match=message):
        checkpoint.read_checkpoint(str(path), "auto")


@pytest.mark.parametrize(
    ("kind", "message"), [(RepositoryNotFoundError, "There is no model"), (GatedRepoError, "is gated")]
)
def test_a_name_that_the_hub_refuses(monkeypatch, kind, message):
    def refuse(*_, **__):
        raise kind.__new__(kind)

    monkeypatch.setattr(checkpoint, "snapshot_download", refuse)
    with pytest.raises(InputError, match=message):
        checkpoint.read_checkpoint("nobody/nothing", "auto")


@pytest.mark.parametrize(("name", "message"), [("nobody/nothing", "network"), ("llama3:8b", "--base-url")])
def test_offline(monkeypatch, name, message):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=message):
        checkpoint.read_checkpoint(name, "auto")


def test_a_downloaded_model_loads_in_silence_without_the_network(model, monkeypatch, capfd):
    monkeypatch.delattr(checkpoint, "snapshot_download")
    checkpoint.read_checkpoint(model.model, "auto")
    assert capfd.readouterr() == ("", "")
