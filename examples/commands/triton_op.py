"""A Triton kernel: ulpscope run sigmoid --type f32,f16,bf16 --command 'python3 triton_op.py'."""

import torch
import triton
import triton.language as tl
from stream import ARGUMENTS, Bytes, serve

BLOCK = 1024
dtype = getattr(torch, ARGUMENTS[0])


@triton.jit
def sigmoid(source: tl.tensor, target: tl.tensor, count: tl.tensor, block: tl.constexpr) -> None:
    places = tl.program_id(0) * block + tl.arange(0, block)
    x = tl.load(source + places, mask=places < count).to(tl.float32)
    tl.store(target + places, 1 / (1 + tl.exp(-x)), mask=places < count)


def compute(arrays: list[Bytes]) -> list[Bytes]:
    x = torch.tensor(arrays[0], device="cuda").view(dtype)
    y = torch.empty_like(x)
    sigmoid[(triton.cdiv(len(x), BLOCK),)](x, y, len(x), BLOCK)
    return [y.view(torch.uint8).cpu().numpy()]


serve([dtype.itemsize], compute)
