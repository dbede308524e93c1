"""Linear layers with int8 weights, for CPUs.

A few activations in a language model are hundreds of times the rest, and would use up the whole
integer range. So inputs and weights are both turned by one orthogonal matrix, which leaves their
product alone and spreads each outlier over all channels. Each token then gets its own scale and
the sums are exact integers, so a token's result does not depend on the others in the batch.
"""

import math
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch
from torch import Tensor, nn

# Without VNNI, x86 adds pairs of products in 16 bits, which only 7-bit inputs cannot overflow.
_INPUT_LIMIT = {"fbgemm": 63, "qnnpack": 127}
# Narrower layers are gates and routers: cheap, and sensitive to noise.
_MIN_WIDTH = 64
# Rows of a weight converted at a time, so that the work stays in the CPU's cache.
_SLAB = 128
_WAVE = 14


def best_engine() -> str | None:
    """The int8 kernels that this build of torch has for this CPU: x86 first, then Arm."""
    return next((name for name in _INPUT_LIMIT if name in torch.backends.quantized.supported_engines), None)


def quantize(model: nn.Module, engine: str) -> None:
    """Replace the model's linear layers in place."""
    inputs = _Inputs(_INPUT_LIMIT[engine])

    def replace(name: str) -> None:
        model.set_submodule(name, Int8Linear(model.get_submodule(name), inputs, engine))

    names = [
        name
        for name, layer in model.named_modules()
        if type(layer) is nn.Linear and min(layer.weight.shape) >= _MIN_WIDTH
    ]
    threads, previous = torch.get_num_threads(), torch.backends.quantized.engine
    torch.backends.quantized.engine = engine
    # Packing a weight can use only one core, so the layers are spread over the cores instead.
    pool = ThreadPoolExecutor(min(threads, 8), initializer=torch.set_num_threads, initargs=(1,))
    try:
        with warnings.catch_warnings(), pool:
            warnings.filterwarnings("ignore", message=".*quantized tensor creation.*")
            # In waves, because the interpreter cannot exit until the pool's queue is empty.
            for start in range(0, len(names), _WAVE):
                list(pool.map(replace, names[start : start + _WAVE]))
    finally:
        torch.set_num_threads(threads)
        torch.backends.quantized.engine = previous


@cache
def _orthogonal(size: int) -> Tensor:
    """The Hartley matrix, whose entries are all small, with fixed random signs to break up patterns."""
    index = torch.arange(size, dtype=torch.float64)
    angle = torch.outer(index, index) * (2 * math.pi / size)
    signs = torch.randint(2, (size, 1), generator=torch.Generator().manual_seed(size)) * 2 - 1
    return (signs * (angle.cos() + angle.sin()) / math.sqrt(size)).float()


@cache
def _factors(width: int) -> tuple[Tensor, Tensor]:
    side = next(n for n in range(math.isqrt(width), 0, -1) if width % n == 0)
    return _orthogonal(side).T.contiguous(), _orthogonal(width // side)


def _rotate(rows: Tensor) -> Tensor:
    """Multiply by a Kronecker product: two small matrices do the work of one as wide as the row."""
    left, right = _factors(rows.shape[-1])
    squares = rows.reshape(-1, left.shape[0], right.shape[0]) @ right
    return torch.bmm(left.expand(squares.shape[0], -1, -1), squares).view(squares.shape[0], -1)


def _fit(rows: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    """Rows rotated and scaled to fill [-limit, limit], and the scale of each."""
    rows = _rotate(rows)
    scales = rows.abs().amax(-1, keepdim=True).div_(limit).clamp_(min=1e-20)
    return rows.div_(scales), scales


class _Inputs:
    """Prepares an input once for the layers that share it: query, key and value; gate and up."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._last: tuple[Tensor, tuple[Tensor, Tensor]] | None = None

    def prepare(self, tensor: Tensor) -> tuple[Tensor, Tensor]:
        if self._last is None or self._last[0] is not tensor:
            self._last = tensor, _fit(tensor, self._limit)
        return self._last[1]


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Module, inputs: _Inputs, engine: str) -> None:
        super().__init__()
        assert isinstance(layer, nn.Linear)
        integers, scales = [], []
        for slab in torch.split(layer.weight.detach(), _SLAB):
            rows, scale = _fit(slab.float(), 127)
            integers.append(rows.round_().to(torch.int8))
            scales.append(scale.flatten())
        zeros = torch.zeros(layer.out_features, dtype=torch.long)
        weight = torch._make_per_channel_quantized_tensor(
            torch.cat(integers), torch.cat(scales).double(), zeros, 0
        )
        self._packed = torch.ops.quantized.linear_prepack(weight, None)
        self._bias = None if layer.bias is None else layer.bias.detach().float()
        self._inputs = inputs
        self._multiply = _fbgemm if engine == "fbgemm" else _qnnpack

    def forward(self, tensor: Tensor) -> Tensor:
        rows, scales = self._inputs.prepare(tensor)
        product = self._multiply(rows, self._packed).mul_(scales)
        if self._bias is not None:
            product += self._bias
        return product.view(*tensor.shape[:-1], -1)


def _fbgemm(rows: Tensor, weight: torch.ScriptObject) -> Tensor:
    product: Tensor = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(rows, 1.0, 64, weight)
    return product


def _qnnpack(rows: Tensor, weight: torch.ScriptObject) -> Tensor:
    # This kernel takes its scale from the whole batch's range, so an extra row pins that range.
    bounds = rows.new_zeros(1, rows.shape[1])
    bounds[0, 0], bounds[0, 1] = -128, 127
    product: Tensor = torch.ops.quantized.linear_dynamic(torch.cat([rows, bounds]), weight, False)
    return product[:-1]
