"""A model as the scorer of an experiment."""

from collections import Counter
from typing import cast

from moot.answers.verdicts import read_rating
from moot.core.calls import Hints, Request
from moot.core.json import digest
from moot.core.messages import Message
from moot.engine.prompting import lettered
from moot.engine.services import Services
from moot.errors import BudgetError, CallError, EndpointError
from moot.experiments.data.items import Item
from moot.models.limits.budget import Budget
from moot.workspace import Agent, Document, Prompts

AGENT, PROMPT = "rater", "rate/scorer"
BEST = 10
_UNREADABLE = f"No rating could be read from the reply. Give agents/{AGENT}.yaml a stronger model."


class Rater:
    """Without a budget it only recalls the ratings that the run made."""

    def __init__(self, run_id: str, services: Services, seed: int, budget: Budget | None) -> None:
        self._id, self._services, self._seed, self._budget = run_id, services, seed, budget
        self._agent = Document.read(services.workspace.find("agents", AGENT)).validate(Agent)
        self._prompts = Prompts(services.workspace)
        self._prompts.check(PROMPT, ("question", "choices", "tests", "answer", "reference"))
        self.unrated: Counter[str] = Counter()  # answers, by cause
        self._refusal: str | None = None

    @property
    def failed(self) -> bool:
        """Whether the same command may get ratings that this run did not."""
        return any(cause != _UNREADABLE for cause in self.unrated)

    async def _ask(self, item: Item, answer: str, budget: Budget) -> float | None:
        agent, gateway = self._agent, self._services.gateway
        choices = lettered(item.choices)
        facts = {"question": item.question, "choices": choices, "tests": item.tests, "answer": answer}
        messages: list[Message] = [{"role": "system", "content": agent.system}] if agent.system else []
        messages.append(
            {"role": "user", "content": self._prompts.render(PROMPT, {**facts, "reference": item.gold})}
        )
        backend = self._services.router.backend(agent.endpoint, agent.model)
        request = Request(
            agent.model or await backend.default_model(),
            messages,
            agent.temperature,
            agent.top_p,
            agent.max_tokens,
            run_seed=self._seed,
            hints=Hints(item.question, item.choices, item.gold, "verdict", about=[answer]),
        )
        reply, _ = await gateway.call(backend, request, budget)
        rating = read_rating(reply.text, [answer], BEST)
        return None if rating is None else rating / BEST

    async def _rate(self, item: Item, answer: str, budget: Budget) -> float | None:
        cause = self._refusal or _UNREADABLE
        try:
            if not self._refusal and (rating := await self._ask(item, answer, budget)) is not None:
                return rating
        except EndpointError as error:
            cause = self._refusal = str(error)
        except (CallError, BudgetError) as error:
            cause = str(error)
        self.unrated[cause] += 1
        return None

    async def __call__(self, item: Item, answer: str) -> float | None:
        store, key = self._services.store, digest("rating", self._id, item.question, item.gold, answer)
        if (found := await store.do(store.get_call, key)) is None and self._budget:
            found = await store.do(
                store.put_call, key, {"rating": await self._rate(item, answer, self._budget)}
            )
        return cast(float | None, found["rating"]) if found else None
