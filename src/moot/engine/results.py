"""A final state, summed up as a result."""

from collections.abc import Iterator, Sequence

from moot.answers import AnswerType
from moot.core.messages import total_usage
from moot.core.records import CallSpan
from moot.core.result import Result, Sent, is_simulated
from moot.core.state import Outcome, State
from moot.core.transcript import Transcript
from moot.core.turns import Flag, Turn
from moot.errors import RunError
from moot.spec import GraphSpec

ORACLE = "This used the oracle, which knows the gold answer. It is a diagnostic, not a fair result."
SIMULATED = "These replies are simulated. No real model answered."
IDENTICAL = "All samples have identical text, so their vote adds nothing. `moot doctor` checks the server."
WITHHELD = "The run stopped before its filter, so the text is withheld."
# Short replies such as "Answer: 4" can be identical by right.
_SHORTEST_SUSPECT = 200


def _warnings(transcript: Transcript, unanswered: list[Turn]) -> Iterator[str]:
    failed: dict[str, list[str]] = {}
    for turn in transcript.turns:
        if turn["error"]:
            failed.setdefault(turn["error"], []).append(turn["agent"])
    for error, agents in failed.items():
        yield f"{len(agents)} call{'s' * (len(agents) > 1)} failed ({', '.join(dict.fromkeys(agents))}): {error}"
    for tool, text in {
        turn["agent"]: turn["text"] for turn in transcript if Flag.BROKEN in turn["flags"]
    }.items():
        yield f"The tool '{tool}' gave nothing to go by: {' '.join(text.split())[:200]}"
    if fallbacks := [
        turn["agent"] for turn in transcript if Flag.FALLBACK in turn["flags"] and turn["calls"]
    ]:
        yield f"No verdict could be read from {', '.join(dict.fromkeys(fallbacks))}, so a fallback was used."
    if unanswered:
        cut = any(Flag.TRUNCATED in turn["flags"] for turn in unanswered)
        fix = " A reply hit the token limit: raise --reply-tokens." if cut else ""
        yield f"No answer could be read from {', '.join(turn['agent'] for turn in unanswered)}.{fix}"
    openings = [turn["text"] for turn in transcript.openings()]
    if len(openings) > 2 and len(set(openings)) == 1 and len(openings[0]) >= _SHORTEST_SUSPECT:
        yield IDENTICAL


def sent_in(spans: Sequence[CallSpan]) -> Sent:
    sent = [span for span in spans if not span["stored"]]
    paid = total_usage(span["usage"] for span in sent if span["usage"])
    prompt, completion = paid["prompt"], paid["completion"]
    return {
        "calls": sum(span["calls"] for span in sent),
        "tokens": None if prompt is None or completion is None else prompt + completion,
    }


def summarize(
    run_id: str,
    spec: GraphSpec,
    state: State,
    answer_type: AnswerType,
    spans: Sequence[CallSpan],
    seconds: float,
) -> Result:
    transcript = Transcript(state.get("turns", {}).values())
    outcome = state.get("result") or Outcome(answer=None, text="", votes={}, tie=False, ballot=[])
    unanswered = [turn for turn in transcript.positions() if turn["answer"] is None]
    simulated = any(is_simulated(turn["model"]) for turn in transcript)
    cut_short = state["stop_reason"] in ("budget", "failed")
    notes = {ORACLE: spec.needs_gold, SIMULATED: simulated, WITHHELD: spec.redacts and cut_short}
    return Result(
        run_id=run_id,
        **outcome,
        stop_reason=state["stop_reason"],
        calls=sum(len(turn["calls"]) for turn in transcript.turns),
        tokens=total_usage(turn["usage"] for turn in transcript.turns),
        spent=sent_in(spans),
        failed=sum(turn["error"] is not None for turn in transcript.turns),
        unanswered=len(unanswered),
        warnings=[*(note for note, applies in notes.items() if applies), *_warnings(transcript, unanswered)],
        changes=[] if answer_type.long else transcript.changes(answer_type.same),
        graph=spec.name,
        kind=state["kind"],
        seed=state["seed"] or 0,
        seconds=round(seconds, 3),
        turns=transcript.turns,
        oracle=spec.needs_gold,
        simulated=simulated,
    )


def finished(result: Result) -> Result:
    """For a caller that passes on only the text, where a draft would pass for the graph's answer."""
    if result.interrupt:
        raise RunError(
            f"'{result.graph}' waits for a person, and nobody can reply here. "
            "Run it with `moot.load(...).invoke`, and go on with `resume`."
        )
    if result.stop_reason == "failed":
        raise RunError(f"'{result.graph}' did not finish. {' '.join(result.warnings)}")
    return result
