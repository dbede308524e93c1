from collections.abc import Iterator, Mapping
from dataclasses import replace

from pydantic import Field

from moot.answers.verdicts import as_flag
from moot.core.json import well_formed
from moot.core.result import PersonReply, Review
from moot.core.turns import Flag, spoken
from moot.errors import InputError
from moot.nodes.base import Node
from moot.nodes.context import Context, Entry, Speaker
from moot.nodes.planning import Branch, Shape, Site
from moot.nodes.registry import node_kind


def read_reply(reply: object) -> PersonReply:
    """True or False, or a mapping with any of `approve`, `comment` and `edit`."""
    fields = reply if isinstance(reply, Mapping) else {"approve": reply}
    edit, comment = (well_formed(str(fields.get(key) or "")).strip() for key in ("edit", "comment"))
    approve = as_flag(fields.get("approve", bool(edit) if edit or comment else None))
    if approve is None or set(fields) - {"approve", "comment", "edit"}:
        raise InputError('Reply with True, False, {"comment": "what is wrong"} or {"edit": "the new text"}.')
    return {"approve": approve, "comment": comment, "edit": edit}


def exit_for(reply: PersonReply) -> str:
    return "approved" if reply["approve"] else "rejected"


@node_kind("human")
class Human(Node):
    """Pauses for a person to approve, reject or edit the leading position, which becomes the only one.

    A rejection is a critique, so `revise` can follow it.
    """

    exits = ("approved", "rejected")

    message: str = Field("Is this answer acceptable?", description="What the person is asked.")

    def needs_person(self) -> bool:
        return True

    def plan(self, shape: Shape, site: Site) -> Iterator[Branch]:
        shape.need_positions()
        yield Branch("approved", Shape(1, 1))
        yield Branch("rejected", Shape(1, 1, critiqued=True))

    async def run(self, ctx: Context) -> str:
        panel = ctx.transcript.positions()
        draft = panel[(await ctx.tally(panel)).winner or 0]
        request: Review = {"message": self.message, "text": spoken(draft), "answer": draft["answer"]}
        reply = ctx.ask_person(request, read_reply)
        if reply["edit"] or len(panel) > 1:
            text = reply["edit"] or spoken(draft)
            answer = ctx.answer_type.read(text) if reply["edit"] else draft["answer"]
            entry = Entry.instead_of(
                draft, ctx.transcript.round, Flag.EDITED if reply["edit"] else Flag.SELECTED
            )
            draft = ctx.record(replace(entry, replaces=None), text, answer)
        ctx.stop_reason = verdict = exit_for(reply)
        entry = Entry(
            speaker=Speaker(draft["seat"], "person"),
            type="verdict" if reply["approve"] else "critique",
            round=ctx.transcript.round,
            about=[draft],
        )
        ctx.record(entry, reply["comment"] or verdict, decided=reply["approve"])
        return verdict
