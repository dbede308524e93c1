"""The format of an agent file."""

from pydantic import Field

from moot.workspace.validation import Strict


class Agent(Strict):
    description: str = ""
    system: str = Field("", description="The system prompt, as a template.")
    knowledge: str = Field("", description="Text that only this agent is shown.")
    model: str | None = Field(None, description="Its model. Default: the run's.")
    endpoint: str | None = Field(None, description="A URL, a name from moot.yaml, or `embedded`.")
    temperature: float = Field(0.7, ge=0, le=2)
    top_p: float = Field(0.9, gt=0, le=1)
    max_tokens: int = Field(512, ge=1, description="The longest reply.")
