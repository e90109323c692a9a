"""NumPy's functions: ulpscope run exp --command 'python3 numpy_op.py'. A word after it names another ufunc."""

import sys

import numpy as np
from stream import ARGUMENTS, FUNCTION, Bytes, serve

NAMES = {"pow": "power", "sub": "subtract", "mul": "multiply", "div": "divide", "neg": "negative"}
NAMES |= {f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")}
ufunc = getattr(np, sys.argv[1] if len(sys.argv) > 1 else NAMES.get(FUNCTION, FUNCTION))


def compute(arrays: list[Bytes]) -> list[Bytes]:
    results = ufunc(*(array.view(dtype) for array, dtype in zip(arrays, ARGUMENTS, strict=True)))
    return [result.view(np.uint8) for result in (results if isinstance(results, tuple) else [results])]


np.seterr(all="ignore")
serve([np.dtype(dtype).itemsize for dtype in ARGUMENTS], compute)
