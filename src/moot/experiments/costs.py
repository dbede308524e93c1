"""Calls, tokens and money, added up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from moot.core.messages import Usage
from moot.core.records import CallSpan
from moot.core.summary import Spent
from moot.core.turns import Turn
from moot.workspace.settings import Price


@dataclass
class Cost:
    """Tokens or money turn unknown as soon as one call's are."""

    prices: Mapping[str, Price]
    calls: int = 0
    tokens: int | None = 0
    money: float | None = 0.0
    models: set[str] = field(default_factory=set)
    questions: int = 0

    def add(self, model: str, usage: Usage, calls: int = 1) -> None:
        prompt, completion, price = usage["prompt"], usage["completion"], self.prices.get(model)
        self.calls += calls
        self.models.add(model)
        if prompt is None or completion is None or self.tokens is None:
            self.tokens = self.money = None
            return
        self.tokens += prompt + completion
        if price is None or self.money is None:
            self.money = None
        else:
            self.money += (prompt * price.prompt + completion * price.completion) / 1e6

    def add_question(self, turns: Iterable[Turn]) -> None:
        self.questions += 1
        for turn in turns:
            if turn["calls"]:
                self.add(turn["model"], turn["usage"], len(turn["calls"]))

    def add_sent(self, turns: Iterable[Turn], call_spans: Iterable[CallSpan]) -> None:
        """Only the calls that did not come from the store."""
        models = {turn["id"]: turn["model"] for turn in turns}
        for span in call_spans:
            if span["usage"] and not span["stored"]:
                self.add(models.get(span["turn"], ""), span["usage"], span["calls"])

    def spent(self) -> Spent:
        return {"calls": self.calls, "tokens": self.tokens, "money": self.money if self.prices else None}

    def mean(self, unit: str) -> float | None:
        """Per question, in `calls`, `tokens` or `price`."""
        total = {"calls": self.calls, "tokens": self.tokens, "price": self.money}[unit]
        return None if total is None or not self.questions else round(total / self.questions, 12)
