import pytest

torch = pytest.importorskip("torch")

from moot.models.embedded.hardware import best_device  # noqa: E402
from moot.models.embedded.int8 import best_engine  # noqa: E402
from moot.models.embedded.kv import Chunk, KeyValues  # noqa: E402
from moot.models.embedded.network import Network  # noqa: E402

TOKENS = list(range(10, 80))
CPU = torch.device("cpu")
PACKED = {
    "llama": {},
    "qwen2": {},
    "qwen3": {},
    "phi": {},
    "phi3": {},
    "gpt2": {},
    "mistral": {"sliding_window": 20},
    "gemma2": {"sliding_window": 20, "attn_logit_softcapping": 0.5},
    "gemma3_text": {"sliding_window": 20, "layer_types": ["sliding_attention", "full_attention"]},
    "mixtral": {},
}
ALONE = {
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "mamba": {},
    "gpt_oss": {"num_local_experts": 4},
}


def last_logits(network, cuts, mates=0):
    """Feed TOKENS: the prompt in pieces, then the last two as a reply."""
    kv = KeyValues(256)
    for start, end in zip([0, *cuts, 68, 69], [*cuts, 68, 69, 70], strict=True):
        others = [Chunk(KeyValues(256), [5 + n] * (3 + n), is_prompt=True) for n in range(mates)]
        logits = network.forward([*others, Chunk(kv, TOKENS[start:end], is_prompt=start < 68)])
    return logits[-1]


@pytest.mark.parametrize("family", PACKED | ALONE)
def test_matches_transformers(tiny, family):
    model = tiny(family, **(PACKED | ALONE)[family])
    expected = model(torch.tensor([TOKENS])).logits[0, -1].detach()
    network = Network(model, best_device())
    assert network.is_packed == (family in PACKED)
    result = last_logits(network, [37] if network.is_packed else [], mates=2)
    torch.testing.assert_close(result, expected, atol=1e-3, rtol=0)


@pytest.mark.parametrize("family", PACKED)
def test_int8_stays_close(tiny, family):
    model = tiny(family, **PACKED[family]).bfloat16()
    expected = model(torch.tensor([TOKENS])).logits[0, -1].float()
    result = last_logits(Network(model, CPU, best_engine()), [])
    assert torch.cosine_similarity(result, expected, 0) > 0.98


def test_int8_logits_do_not_depend_on_the_batch_or_where_the_prompt_is_cut(tiny):
    network = Network(tiny(hidden_size=576, intermediate_size=1536, head_dim=64), CPU, best_engine())
    alone = last_logits(network, [])
    assert torch.equal(last_logits(network, [], mates=4), alone)
    assert torch.equal(last_logits(network, [5, 37, 67], mates=1), alone)
