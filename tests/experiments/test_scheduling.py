import re
from random import Random

import pytest
from scripted import Fail, Say
from troubled import by_chance, command, results


def question(seen):
    return int(re.search(r"Q(\d+)\?", seen.text)[1])


@pytest.mark.slow
def test_a_slow_question_holds_up_no_other_and_no_baseline(cli, write, server):
    """The last question's requests hang until all else has been sent, so a barrier would end in failed calls."""
    others, all_others = set(), 99 * (9 + 3)

    def script(seen):
        if question(seen) < 99:
            others.add(seen.mark)
        elif len(others) < all_others:
            return Say("too late", delay=600)
        return by_chance(seen)

    server.script = script
    ran = cli(*command(write, server, 100), "--timeout", 4, "--concurrency", 16)
    assert (ran.status, ran.json["spent"]["calls"]) == (0, all_others + 12)


@pytest.mark.slow
def test_started_questions_finish_before_many_more_begin(cli, write, server):
    server.script = lambda seen: by_chance(seen, delay=0.002)
    argv = [part for part in command(write, server, 40) if part != "vote:agents=3"]
    assert cli(*argv, "--no-baseline", "--concurrency", 3).status == 0
    order = [question(seen) for seen in server.seen]
    spans = [(order.index(n), len(order) - order[::-1].index(n)) for n in range(40)]
    assert max(len(set(order[first:last])) for first, last in spans) <= 10


@pytest.mark.slow
def test_what_is_drawn_does_not_depend_on_the_order_of_replies(cli, write, server, monkeypatch):
    def run(seed, concurrency):
        dice = Random(seed)
        server.seen, server.script = [], lambda seen: by_chance(seen, delay=dice.random() / 100)
        monkeypatch.setenv("MOOT_HOME", f"home{seed}")
        summary = cli(*command(write, server, 100), "--max-samples", 40, "--concurrency", concurrency).json
        return results(summary), sorted(seen.mark for seen in server.seen)

    first = run(1, 8)
    assert 9 < first[0]["graphs"][1]["versus_vote"]["samples"] < 40
    assert first == run(2, 200)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("refused", "message", "finished"),
    [
        (range(25), "This model's maximum context length is 512 tokens.", 15),
        (range(5, 30), "Our filter refuses this content.", 15),
        (range(40), "Unknown field.", None),
    ],
)
def test_only_a_server_that_refuses_everything_is_given_up_on(cli, write, server, refused, message, finished):
    server.script = lambda seen: Fail(400, message) if question(seen) in refused else by_chance(seen)
    data = command(write, server, 40)[:3]
    ran = cli(*data, "-g", "single", "--no-baseline", "--base-url", server.url, "--concurrency", 2, "--json")
    assert ("stopped early" in ran.err) == (finished is None)
    assert len({question(seen) for seen in server.seen if seen.reply}) == (finished or 0)
