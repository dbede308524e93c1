import pytest
from jinja2 import DictLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from moot.errors import InputError
from moot.workspace import Prompts, Workspace

VARIABLES = {"question": "Why\nnot?", "peers": [{"text": "a", "answer": "1"}, {"text": "b", "answer": None}]}


def render(source, variables=VARIABLES):
    prompts = Prompts(Workspace())
    prompts.add("p", source, "p.md", 1)
    prompts.check("p", variables)
    return prompts.render("p", variables)


@pytest.mark.parametrize(
    "source",
    [
        "{{ '-' * 3 }} {{ 2 ** 10 % 1000 }} {{ (2 / 3) | round(2) }} {{ [1, 2] | sum }} {{ question ~ 1 }}",
        "{{ peers | selectattr('answer') | map(attribute='text') | join(', ') }} {{ peers | join('', 'text') }}",
        "{{ question | indent(2, true) | replace('not', 'so') }} {{ peers | tojson }} {{ question[1:3] }}",
        "{% for p in peers if p.answer %}{{ loop.index }}{{ loop.cycle('x', 'y') }}{% else %}no{% endfor %}",
        "{% for k, v in peers[0].items() %}{{ k.upper() }}={{ v }}{% endfor %} {{ 'Why' in question }}",
        "{% set n = namespace(sum=0) %}{% for i in range(4) %}{% set n.sum = n.sum + i %}{% endfor %}{{ n.sum }}",
        "{% macro m(a, b=2) %}{{ a }}{{ caller() }}{{ b }}{% endmacro %}{% call m(1) %}-{% endcall %}",
        "{% filter upper | replace('W', question) %}{{ question }}{% endfilter %}{% set a | trim %} x {% endset %}{{ a }}",
        "{{ peers[0].lost | default('none') }} {{ peers[0].lost is defined }} {{ {'a': (1, 2)} }}",
        "{% for x in [[1], 2] recursive %}{{ loop(x) if x is iterable else x }}{% endfor %}",
    ],
)
def test_the_meter_changes_nothing_that_a_template_writes(source):
    unmetered = ImmutableSandboxedEnvironment(loader=DictLoader({}), undefined=StrictUndefined)
    assert render(source) == unmetered.from_string(source).render(VARIABLES).strip()


def test_long_variables_raise_the_allowance():
    peers = [{"text": "x" * 1_000_000}] * 20
    source = "{% for p in peers %}{% if peers | length > 1 %}{{ p.text | trim }}{% endif %}{% endfor %}"
    assert len(render(source, {"peers": peers})) == 20_000_000


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("{{ 9 ** 999 }}", "100 digits"),
        ("{% set n = 99 %}" + "{% set n = n * n %}" * 12, "100 digits"),
        ("{{ 'ab' * 5000000 }}", "2,000,000 characters"),
        ("{{ 5000 * ['a' * 5000] }}", "2,000,000 characters"),
        ("{% set a = question %}" + "{% set a = a ~ a %}" * 22, "2,000,000 characters"),
        ("{% set a = [] %}" + "{% set a = [a, a] %}" * 22, "2,000,000 characters"),
        ("{% set a = 1 %}" + "{% set a = namespace(x=a, y=a) %}" * 22, "2,000,000 characters"),
        ("{% for a in range(999) %}{% for b in range(999) if 0 %}{% endfor %}{% endfor %}", "2,000,000"),
        ("{% for a in range(9999) %}" + "x" * 1000 + "{% endfor %}", "2,000,000 characters"),
        ("{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(20) }}", "2,000,000 characters"),
        ("{{ ('a' * 5000) | replace('a', 'b' * 5000) }}", "2,000,000 characters"),
        ("{{ range(5000) | join('b' * 5000) }}", "2,000,000 characters"),
        ("{{ question | indent(5000000) }}", "2,000,000 characters"),
        ("{{ '%5000000s' % 1 }}", "join the parts"),
        ("{{ question.ljust(5000000) }}", "not safely callable"),
        ("{{ '{:5000000}'.format(1) }}", "not safely callable"),
        ("{{ question | center(5000000) }}", "No filter named 'center'"),
        ("{{ lipsum(9) }}", "unknown variable"),
        ("{{ " + "9" * 5000 + " }}", "too long"),
    ],
    ids=lambda value: value[:40],
)
def test_a_template_that_multiplies_is_refused(source, message):
    with pytest.raises(InputError, match=rf"p\.md.*{message}"):
        render(source)


def test_includes_are_counted_along_every_path(write):
    for level in range(40):
        for side in "ab":
            write(
                f"prompts/{side}{level}.md", f'{{% include "a{level + 1}" %}}{{% include "b{level + 1}" %}}'
            )
    write("prompts/a40.md", "a")
    write("prompts/b40.md", "b")
    with pytest.raises(InputError, match="100 includes"):
        render('{% include "a0" %}')
