"""The tables. A change here, or to the JSON that they hold, needs a new version and a migration."""

from sqlalchemy import JSON, Boolean, Column, Float, Integer, MetaData, String, Table

VERSION = 3

metadata = MetaData()

versions = Table("moot_version", metadata, Column("version", Integer, primary_key=True, autoincrement=False))

calls = Table(
    "calls",
    metadata,
    Column("key", String(64), primary_key=True),
    Column("reply", JSON, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("type", String(16), nullable=False),
    Column("started", Float, nullable=False, index=True),
    Column("status", String(16), nullable=False),
    Column("record", JSON, nullable=False),
    Column("unsynced", Boolean, nullable=False, index=True),
    Column("mlflow_run", String(128)),  # its path in the MLflow UI; empty while it is being sent
    Column("origin", String(64)),  # in a shared store, whose MLflow it is meant for
)

# What an experiment holds for each question: its items, attempts, samples and scored rows.
parts = Table(
    "parts",
    metadata,
    Column("run", String(32), primary_key=True),
    Column("part", String(256), primary_key=True),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("value", JSON, nullable=False),
)
