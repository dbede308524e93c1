import pytest

pytest.importorskip("transformers")

from moot.errors import CallError
from moot.models.embedded.codec import Codec
from moot.models.embedded.hardware import best_device
from moot.models.embedded.jobs import Job
from moot.models.embedded.network import Network
from moot.models.embedded.scheduler import Scheduler


@pytest.fixture
def start(tiny, tokenizer):
    """Gives a scheduler with room for some calls, and the list that its batch sizes go to."""
    schedulers = []

    def build(room=32, max_batch=32):
        network, sizes = Network(tiny(), best_device()), []
        forward = network.forward
        network.forward = lambda chunks: sizes.append(len(chunks)) or forward(chunks)
        codec = Codec(tokenizer, [])
        codec.end_tokens.clear()
        budget = int(room * network.capacity_for(64)) * network.bytes_per_token
        schedulers.append(Scheduler(network, codec, budget, max_batch))
        return schedulers[-1], sizes

    yield build
    for scheduler in schedulers:
        scheduler.close()


def request(token, length=32, max_tokens=32, **options):
    return Job([token] * length, temperature=1, top_p=1, max_tokens=max_tokens, seed=token, **options)


def run_with_late_calls(scheduler, late):
    """Submit `late` when a first call has begun its reply, and give all the futures."""
    futures = []

    def join(_):
        if not futures:
            futures.extend(map(scheduler.submit, late))

    first = scheduler.submit(request(50, on_text=join))
    first.result()
    return [first, *futures]


@pytest.mark.parametrize(
    ("limits", "largest"), [({}, 5), ({"max_batch": 3}, 3), ({"room": 2}, 2), ({"room": 0.1}, 1)]
)
def test_late_calls_join_within_the_limits(start, limits, largest):
    scheduler, sizes = start(**limits)
    futures = run_with_late_calls(scheduler, [request(token) for token in range(60, 64)])
    assert [future.result().completion_tokens for future in futures] == [32] * 5
    assert max(sizes) == largest


def test_a_call_that_breaks_the_pass_fails_alone(start):
    if best_device().type != "cpu":
        pytest.skip("an index out of range is fatal on a GPU")
    scheduler, _ = start()
    good, bad = run_with_late_calls(scheduler, [request(9999)])
    assert isinstance(bad.exception(), CallError)
    assert good.result().text == scheduler.submit(request(50)).result().text


def test_old_prefixes_are_dropped(start):
    scheduler, _ = start(room=2)
    order = [50, 50, *range(60, 70), 50]
    cached = [scheduler.submit(request(token)).result().cached_tokens for token in order]
    assert cached == [0, 31] + [0] * 11


def test_a_reply_ends_at_the_context_length(start):
    reply = start()[0].submit(request(50, length=510)).result()
    assert (reply.completion_tokens, reply.finish_reason) == (2, "length")


def test_closing_leaves_no_call_waiting(start):
    scheduler, _ = start(max_batch=1)
    futures = [scheduler.submit(request(token, max_tokens=400)) for token in range(50, 60)]
    scheduler.close()
    assert all(future.done() for future in futures)
    with pytest.raises(CallError, match="shut down"):
        scheduler.submit(request(50))
