"""The format of an experiment file."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from moot.experiments.data import DataSpec
from moot.nodes.base import MAX_AGENTS, Names
from moot.workspace import Strict


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class GraphEntry(Strict):
    graph: str
    params: dict[str, object] = Field({})
    grid: dict[str, Annotated[list[Any], Field(min_length=1), BeforeValidator(_listed)]] = Field({})


class Baseline(Strict):
    agent: str | None = Field(None, description="Who gives the pool's samples. Default: `vote`'s agent.")
    prompt: str | None = None


def _data(value: Any) -> Any:
    return DataSpec.parse(value) if isinstance(value, str) else value


def _graph(value: Any) -> Any:
    return {"graph": value} if isinstance(value, str) else value


def _baseline(value: Any) -> Any:
    if isinstance(value, bool):
        return {} if value else None
    return {"agent": value} if isinstance(value, str) else value


class ExperimentSettings(Strict):
    """How graphs are run and compared, whether they come from files or not."""

    baseline: Annotated[Baseline | None, BeforeValidator(_baseline)] = Field(
        default_factory=lambda: Baseline()
    )
    max_samples: int = Field(40, ge=1, le=MAX_AGENTS)
    split_by: Names = Field([])
    traces: int = Field(10, ge=0, description="How many questions of each graph get an MLflow trace.")
    seed: int = 0
    temperature: float | None = Field(None, ge=0, le=2)
    reply_tokens: int | None = Field(None, ge=1)


class ExperimentFile(ExperimentSettings):
    description: str = ""
    data: Annotated[list[Annotated[DataSpec, BeforeValidator(_data)]], BeforeValidator(_listed)] = Field(
        min_length=1
    )
    graphs: Annotated[list[Annotated[GraphEntry, BeforeValidator(_graph)]], BeforeValidator(_listed)] = Field(
        min_length=1
    )
    models: Names = Field([])
    variants: dict[str, dict[str, str]] = Field(
        {}, description="For each variant, prompts that stand in for others."
    )
    scorers: Names = Field([])
    limit: int | None = Field(None, ge=1)
