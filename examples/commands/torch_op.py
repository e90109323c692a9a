"""PyTorch's operators on the GPU: ulpscope run gelu --type f32,bf16 --command 'python3 torch_op.py'.

A word after it names another device, such as cpu.
"""

import sys

import torch
from stream import ARGUMENTS, FUNCTION, Bytes, serve

device = sys.argv[1] if len(sys.argv) > 1 else "cuda"
dtypes = [getattr(torch, name) for name in ARGUMENTS]
home = next((module for module in (torch, torch.special) if hasattr(module, FUNCTION)), torch.nn.functional)
operator = getattr(home, FUNCTION)


def compute(arrays: list[Bytes]) -> list[Bytes]:
    tensors = [torch.tensor(array, device=device).view(dtype) for array, dtype in zip(arrays, dtypes, strict=True)]
    results = operator(*tensors)
    return [result.view(torch.uint8).cpu().numpy() for result in (results if isinstance(results, tuple) else [results])]


serve([dtype.itemsize for dtype in dtypes], compute)
