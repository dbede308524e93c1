"""The prompts, agents and tools that a graph names, each read once."""

from collections.abc import Mapping

from moot.nodes import Node
from moot.nodes.references import AgentReference, PromptReference, Reference, ToolReference
from moot.spec.params import Substitution
from moot.tools.base import Tool
from moot.tools.declared import read_tool
from moot.workspace import Agent, Document, Prompts, Workspace
from moot.workspace.settings import SEAT

SYSTEM_PROMPT = "system"
AGENT_VARIABLES = ("question", "choices", "tests", "kind", "name", "reply")


class Library:
    def __init__(self, workspace: Workspace, tool_objects: Mapping[str, Tool]) -> None:
        self.workspace, self._tool_objects = workspace, tool_objects
        self.prompts = Prompts(workspace)
        self.agents: dict[str, Agent] = {}
        self.tools: dict[str, Tool] = {}
        self.nodes = 0  # in the graph and the graphs within it, so far
        self.substitution = Substitution()

    def fetch(self, reference: Reference, node: Node) -> None:
        name = str(reference)
        if isinstance(reference, PromptReference):
            self.prompts.check(name, node.prompt_variables())
        elif isinstance(reference, AgentReference) and name not in self.agents:
            seated = name in self.workspace.seated
            own_file = not seated or name in self.workspace.files("agents")
            document = (
                Document.read(self.workspace.find("agents", name)) if own_file else Document("{}", name)
            )
            agent = document.validate(Agent)
            self.agents[name] = (
                agent.model_copy(update={"endpoint": SEAT + name, "model": None}) if seated else agent
            )
            self.prompts.add(f"@{name}", agent.system, document.file, document.line(("system",)))
            self.prompts.check(f"@{name}", AGENT_VARIABLES)
            self.prompts.check(
                SYSTEM_PROMPT, (*AGENT_VARIABLES, "role", "knowledge", "instructions", "conversation")
            )
        elif isinstance(reference, ToolReference) and name not in self.tools:
            self.tools[name] = self._tool_objects.get(name) or read_tool(self.workspace, name)
