"""How figures are written. An unknown one is a dash, never a zero."""

from dataclasses import dataclass

UNKNOWN = "–"
RIGHT_OR_WRONG = ("accuracy", "equivalence", "tests")


def percent(share: float | None) -> str:
    return UNKNOWN if share is None else f"{share * 100:.1f}".removesuffix(".0") + "%"


def number(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.1f}".removesuffix(".0")


def money(dollars: float | None) -> str:
    if dollars is None:
        return UNKNOWN
    if 0 < dollars < 0.00001:
        return "<$0.00001"
    return f"${dollars:.5f}" if 0 < dollars < 0.1 else f"${dollars:,.2f}"


def seconds(time: float) -> str:
    return "<0.1 s" if time < 0.1 else f"{number(time)} s"


def count(amount: float, noun: str) -> str:
    return f"{number(amount)} {noun}{'' if amount == 1 else 's'}"


@dataclass(frozen=True)
class Metric:
    """A scorer's unit: a percentage if answers are right or wrong, else points out of 100."""

    name: str
    binary: bool

    @property
    def title(self) -> str:
        return "Accuracy" if self.name in RIGHT_OR_WRONG else self.name

    def level(self, value: float | None) -> str:
        if value is None:
            return UNKNOWN
        return f"{value:.1%}" if self.binary else f"{value * 100:.1f}"

    def tick(self, value: float) -> str:
        return percent(value) if self.binary else number(value * 100)

    def change(self, value: float) -> str:
        size = f"{abs(value) * 100:.1f}"
        return size if float(size) == 0 else ("+" if value > 0 else "−") + size


AGREEMENT = Metric("Agreement", binary=True)
