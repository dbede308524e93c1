import pytest

import moot
from moot.workspace import Workspace


@pytest.mark.parametrize("text", ["", "# endpoint: main\n", "---\n# model: big\n"])
def test_settings_that_are_all_commented_out_are_the_defaults(write, text):
    defaults = Workspace().settings
    write("moot.yaml", text)
    assert Workspace().settings == defaults


def test_an_editors_backups_are_not_graphs(write):
    before = set(Workspace().files("graphs"))
    for name in ("mine", ".mine", ".ipynb_checkpoints/mine-checkpoint", "old/.trash/mine"):
        write(f"graphs/{name}.yaml", "nodes: {a: {kind: generate}}")
    assert set(Workspace().files("graphs")) - before == {"mine"}


def test_a_link_to_nothing_is_listed_as_broken(cli, workspace):
    (workspace / "agents").mkdir()
    (workspace / "agents/solver.yaml").symlink_to("gone.yaml")
    rows = {row["name"]: row for row in cli("list", "agents", "--json").json["agents"]}
    assert rows["solver"]["description"].startswith("Broken: Cannot read")


@pytest.mark.parametrize(
    "path", ["~no-such-user/a.yaml", "a" * 300 + ".yaml", "a\0.yaml"], ids=["~", "long", "NUL"]
)
def test_a_path_that_cannot_be_looked_for_is_bad_input(path):
    for use in (
        Workspace,
        moot.load,
        lambda path: moot.load(docs=path),
        lambda path: Workspace().locate("experiments", path),
    ):
        with pytest.raises(moot.InputError, match="Correct the path"):
            use(path)
