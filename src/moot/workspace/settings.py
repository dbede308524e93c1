"""The format of moot.yaml: where models are served."""

from typing import Annotated

from pydantic import Field

from moot.workspace.validation import Strict

EMBEDDED = "embedded"
SEAT = "seat:"  # before the name of an agent that was passed as an object


class Endpoint(Strict):
    base_url: str | Annotated[list[str], Field(min_length=1)] = Field(description="A list means replicas.")
    api_key_env: str | None = Field(None, description="The environment variable that holds its key.")
    model: str | None = Field(None, description="The model for agents that name none.")
    context: int | None = Field(None, ge=1, description="In tokens, for a server that truncates in silence.")
    concurrency: int | None = Field(None, ge=1, description="For each replica.")
    timeout: float | None = Field(None, gt=0)
    retries: int | None = Field(None, ge=0)


class Price(Strict):
    """For a million tokens."""

    prompt: float = Field(ge=0)
    completion: float = Field(ge=0)


class Settings(Strict):
    endpoint: str | None = Field(None, description="The default endpoint: a URL or one of `endpoints`.")
    model: str | None = Field(None, description="The default model on it.")
    embeddings: str | None = Field(None, description="A hub name or folder, or `overlap` for none.")
    endpoints: dict[str, Endpoint] = Field({})
    prices: dict[str, Price] = Field({}, description="By model.")
