"""A workspace and a store as version 1 wrote them. The files in v1/ never change."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from moot.store import Store, migrations
from moot.store.schema import VERSION
from moot.tools.declared import read_tool
from moot.workspace import Workspace


@pytest.fixture(autouse=True)
def database(workspace, server):
    shutil.copytree(Path(__file__).with_name("v1"), workspace, dirs_exist_ok=True)
    settings = workspace / "moot.yaml"
    settings.write_text(settings.read_text().replace("http://127.0.0.1:PORT/v1", server.url))
    (workspace / ".moot").mkdir()
    with closing(sqlite3.connect(workspace / ".moot" / "moot.db")) as database:
        database.executescript((workspace / "store.sql").read_text())
        yield database


def shape(database):
    names = [name for (name,) in database.execute("select name from sqlite_master order by name")]
    return {name: database.execute(f"pragma table_info({name})").fetchall() for name in names}


def test_its_runs_open_whole(cli):
    question = cli("show", "2dab6e", "--json").json
    assert (question["answer"], question["calls"], len(question["turns"])) == ("2", 4, 4)
    (graph,) = cli("report", "7e9911", "--json").json["graphs"]
    assert (graph["accuracy"], graph["tokens"], graph["versus_vote"]["samples"]) == (0.5, 72, 3)


def test_its_files_still_run_and_none_of_its_calls_is_paid_again(cli, server):
    assert cli("ask", "Two and none?", "-g", "talk", "--seed", 7, "--json").json["answer"] == "2"
    assert cli("run", "count", "--json").json["graphs"][0]["accuracy"] == 0.5
    assert server.seen == []
    assert read_tool(Workspace(), "runner").seconds == 30


def test_a_migrated_store_has_the_shape_of_a_new_one(workspace, database):
    Store(workspace / ".moot"), Store(workspace / "new")
    with closing(sqlite3.connect(workspace / "new" / "moot.db")) as new:
        assert shape(database) == shape(new)
    assert database.execute("select max(version) from moot_version").fetchone() == (VERSION,)


def test_a_migration_that_fails_leaves_the_store_as_it_was(cli, database, monkeypatch):
    before = list(database.iterdump())
    monkeypatch.setitem(migrations.STEPS, VERSION, [*migrations.STEPS[VERSION], "DROP TABLE absent"])
    assert cli("list", "runs").status == 1
    assert list(database.iterdump()) == before
