"""Fills the templates."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from moot.core.summary import Example, Summary
from moot.experiments.report import axes, formats, wording
from moot.experiments.report.cost_plot import cost_plot
from moot.experiments.report.sections import Section
from moot.experiments.report.text import writable


def render_html(summary: Summary, examples: Sequence[Example]) -> str:
    """One page that needs no network and no JavaScript."""
    sections = [Section.of(summary, data["name"]) for data in summary["data"]]
    names = list(dict.fromkeys(graph["name"] for graph in summary["graphs"]))
    return _render("page.html", summary=summary, sections=sections, names=names, examples=examples)


def cost_plot_svg(summary: Summary, data: str) -> str:
    """One data set's score against cost, as a picture with its own background."""
    return _render("cost.svg", section=Section.of(summary, data), standalone=True)


def _render(template: str, **values: object) -> str:
    return writable(_environment().get_template(template).render(values))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("moot.experiments.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        percent=formats.percent,
        number=formats.number,
        money=formats.money,
        counted=formats.count,
        seconds=formats.seconds,
    )
    environment.globals.update(wording=wording, linear=axes.linear, cost_plot=cost_plot)
    return environment
