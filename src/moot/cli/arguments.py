"""Every command and flag."""

import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from collections.abc import Iterator
from typing import NoReturn

from moot.errors import InputError

KIND_HELP = "how answers are read and compared: %(choices)s"
LISTS = ("graphs", "agents", "prompts", "tools", "experiments", "data", "runs")
GRAPH_HELP = "a name or a path, with parameters if any: debate:rounds=3,topology=ring"

_MODEL_FLAGS: dict[str, tuple[type, str, str]] = {
    "base_url": (
        str,
        "URL",
        "an OpenAI-compatible endpoint (default: OPENAI_BASE_URL, else the embedded model)",
    ),
    "seed": (int, "N", "the same seed gives the same transcript, from the store where it can"),
    "concurrency": (int, "N", "the most requests in flight (default: raised until latency grows)"),
    "max_calls": (int, "N", "stop before making more calls than this"),
    "max_total_tokens": (int, "N", "stop before using more tokens than this"),
    "reply_tokens": (int, "N", "the longest reply, in place of each agent's"),
    "temperature": (float, "T", "in place of each agent's"),
    "timeout": (float, "SECONDS", "for one request (default: 300)"),
    "retries": (int, "N", "further tries after a transient error (default: 4, or 8 with patience)"),
    "patience": (
        float,
        "SECONDS",
        "wait this long for a busy or restarting server or a full disk (run: 900)",
    ),
}


class _Kinds:
    """Looked up only when they are shown or checked, which keeps `moot --help` quick."""

    def __iter__(self) -> Iterator[str]:
        from moot.answers import answer_kinds

        return iter(sorted(answer_kinds()))


class _Parser(ArgumentParser):
    """Raises where argparse would exit, so that a wrong flag is reported like any other bad input."""

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise InputError(f"{message}. See `{self.prog} --help`.")


def model_options(args: Namespace) -> dict[str, object]:
    return {name: getattr(args, name) for name in ("model", "docs", "unsandboxed", *_MODEL_FLAGS)}


def _add_model_flags(command: ArgumentParser) -> None:
    group = command.add_argument_group("model")
    group.add_argument(
        "-m", "--model", help="a model on the endpoint; with no endpoint, a hub name or a folder"
    )
    for name, (kind, metavar, text) in _MODEL_FLAGS.items():
        group.add_argument(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text)
    tools = command.add_argument_group("tools")
    tools.add_argument(
        "--docs", metavar="FOLDER", help="documents for the search tool: Markdown, text and PDF"
    )
    tools.add_argument(
        "--unsandboxed", action="store_true", help="with no sandbox, run model-written code anyway"
    )


def _add_listening_flags(command: ArgumentParser, port: int) -> None:
    command.add_argument("--port", type=int, default=port, help=f"default: {port}")
    command.add_argument("--host", default="127.0.0.1", help="anything but loopback needs a token")
    command.add_argument("--token", help="what clients must present (default: MOOT_TOKEN)")
    _add_model_flags(command)


def parser() -> ArgumentParser:
    root = _Parser(
        prog="moot",
        description="LLM voting, debate and self-correction, with the cost of each in plain sight.",
        epilog='Try: moot ask "What is 17 * 23?" -g debate:agents=3,rounds=1',
        allow_abbrev=False,
    )
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, text: str, module: str | None = None, *, json: bool = True) -> ArgumentParser:
        added = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        added.set_defaults(module=module or name)
        if json:
            added.add_argument("--json", action="store_true", help="print one JSON document and nothing else")
        return added

    ask = command("ask", "answer a question with a graph")
    ask.add_argument("question", metavar="QUESTION", help="the question, or - to read it from standard input")
    ask.add_argument("-g", "--graph", default="vote", help=f"{GRAPH_HELP} (default: vote)")
    ask.add_argument("--kind", choices=_Kinds(), metavar="KIND", default="auto", help=KIND_HELP)
    ask.add_argument(
        "--choice", action="append", metavar="TEXT", help="one option of a multiple choice; repeat it"
    )
    ask.add_argument(
        "--tests", metavar="FILE", help="Python tests that the agents see and the code runner runs"
    )
    ask.add_argument("--gold", metavar="ANSWER", help="the right answer, for the oracle lock alone")
    ask.add_argument("--transcript", action="store_true", help="print every turn before the answer")
    _add_model_flags(ask)

    resume = command("resume", "go on with a run that waits for a person")
    resume.add_argument("run", metavar="RUN", help="its id, or the start of it")
    reply = resume.add_mutually_exclusive_group()
    reply.add_argument(
        "--approve", action="store_true", help="accept the draft (default: ask at the terminal)"
    )
    reply.add_argument(
        "--reject", nargs="?", const="", metavar="COMMENT", help="turn it down, and say what is wrong"
    )
    reply.add_argument("--edit", metavar="TEXT", help="replace it with this text, and accept that")
    resume.add_argument("--transcript", action="store_true", help="print every turn before the answer")
    _add_model_flags(resume)

    run = command("run", "run graphs on many questions, and hold each against a vote of the same cost")
    run.add_argument(
        "experiment", nargs="?", metavar="EXPERIMENT", help="a name or a path; flags override it"
    )
    run.add_argument(
        "--data",
        action="append",
        metavar="FILE",
        help="a table of questions, or a name from `moot list data`",
    )
    run.add_argument("-g", "--graph", action="extend", nargs="+", help=f"{GRAPH_HELP}; repeat it")
    run.add_argument("--kind", choices=_Kinds(), metavar="KIND", help=f"{KIND_HELP} (default: from the data)")
    run.add_argument("--limit", type=int, metavar="N", help="only the first N questions")
    run.add_argument(
        "--column", action="append", metavar="FIELD=NAME", help="where a field is, as in question=Prompt"
    )
    run.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, where 1,234 is ambiguous"
    )
    run.add_argument(
        "--gold-as", choices=("letter", "text", "index0", "index1"), help="how the answer names a choice"
    )
    run.add_argument("--sheet", help="the sheet of a workbook")
    run.add_argument("--scorer", action="append", help="in place of the data's usual ones; the first decides")
    run.add_argument(
        "--split-by", action="append", metavar="COLUMN", help="also give results for each of its values"
    )
    run.add_argument("--no-baseline", action="store_true", help="draw no samples for the matched vote")
    run.add_argument("--max-samples", type=int, metavar="N", help="the largest matched vote (default: 40)")
    run.add_argument(
        "--traces", type=int, metavar="N", help="questions of each graph to trace in MLflow (default: 10)"
    )
    run.add_argument(
        "--dry-run", action="store_true", help="give the calls, tokens and money, and make no call"
    )
    run.add_argument(
        "--ray", metavar="ADDRESS", help="spread the questions over a Ray cluster: HOST:PORT or auto"
    )
    run.add_argument(
        "--workers", type=int, metavar="N", help="with --ray: processes (default: one for each node)"
    )
    _add_model_flags(run)

    report = command("report", "write an experiment's report, or score it again; it makes no call")
    report.add_argument(
        "run", nargs="?", metavar="RUN", help="its id, or the start of it (default: the newest)"
    )
    report.add_argument("-o", "--output", metavar="FILE", help="where the HTML page goes")
    report.add_argument("--open", action="store_true", help="open the page in a browser")
    report.add_argument("--csv", metavar="FILE", help="write each graph's answer to each question")
    report.add_argument("--plot", metavar="FILE", help="write accuracy against tokens as SVG")
    report.add_argument("--extractor", default="moot", help="moot, strict, last, or package.module:function")
    report.add_argument(
        "--split-by", action="append", metavar="COLUMN", help="also give results for each of its values"
    )
    report.add_argument(
        "--rating-sheet", metavar="FILE", help="write a blinded .csv or .xlsx for people to rate"
    )
    report.add_argument("--ratings", metavar="FILE", help="read such a sheet back")
    report.add_argument(
        "--unsandboxed", action="store_true", help="with no sandbox, run model-written code anyway"
    )

    show = command("show", "print a stored run's transcript")
    show.add_argument(
        "run", nargs="?", metavar="RUN", help="its id, or the start of it (default: the newest)"
    )
    show.add_argument(
        "--prompts", action="store_true", help="also print the messages that each turn was sent"
    )
    show.add_argument("--question", metavar="ID", help="for an experiment: which question")
    show.add_argument("-g", "--graph", help="for an experiment: which graph")
    show.add_argument(
        "--trace", action="store_true", help="for an experiment: also send this question's trace to MLflow"
    )

    check = command("check", "check graphs without making a call, and give their least and most calls")
    check.add_argument("graphs", nargs="*", metavar="GRAPH", help=f"{GRAPH_HELP} (default: all)")

    listing = command(
        "list",
        "list graphs, agents, prompts, tools, experiments, data sets or runs",
        "listing",
    )
    listing.add_argument("what", nargs="?", choices=LISTS, default="graphs")

    init = command("init", "copy the built-in graphs, agents and prompts into a folder, to edit", json=False)
    init.add_argument("folder", nargs="?", default=".", metavar="FOLDER")

    export = command("export", "write a graph as Mermaid, or as Python that builds it", json=False)
    export.add_argument("graph", metavar="GRAPH", help=GRAPH_HELP)
    export.add_argument(
        "-f", "--format", choices=("mermaid", "python"), help="default: python for a .py output, else mermaid"
    )
    export.add_argument("-o", "--output", metavar="FILE", help="a new file (default: standard output)")

    studio = command("studio", "draw, run and compare graphs in a browser", json=False)
    studio.add_argument("--no-browser", action="store_true", help="only print the address")
    _add_listening_flags(studio, 7860)

    vllm = command(
        "vllm", "start vLLM, and make it this workspace's endpoint while it runs", "vllm.command", json=False
    )
    vllm.add_argument("model", metavar="MODEL", help="a hub name or a folder")
    vllm.add_argument("--port", type=int, default=8000, help="default: 8000")
    vllm.add_argument("--no-gpu-check", action="store_true", help="for a vLLM built for a CPU or a TPU")
    vllm.add_argument("flags", nargs=REMAINDER, metavar="-- FLAG", help="passed on to `vllm serve`")

    _add_model_flags(
        command(
            "doctor", "try the endpoint, the sandbox and MLflow for what would spoil a run", "doctor.command"
        )
    )

    serve = command("serve", "serve each graph as a model on an OpenAI-compatible API", json=False)
    serve.add_argument(
        "--max-requests", type=int, default=64, metavar="N", help="the most at once (default: 64)"
    )
    _add_listening_flags(serve, 8080)

    ui = command("ui", "open the local MLflow UI", json=False)
    ui.add_argument("--port", type=int, default=5000)
    ui.add_argument("--no-browser", action="store_true", help="only print the address")
    return root
