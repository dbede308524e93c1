"""The format of moot.yaml: where models are served."""

from pydantic import Field

from moot.workspace.documents import Strict

EMBEDDED = "embedded"


class Endpoint(Strict):
    base_url: str
    api_key_env: str | None = Field(None, description="The environment variable that holds its key.")
    model: str | None = Field(None, description="The model for agents that name none.")
    concurrency: int | None = Field(None, ge=1)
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
