"""The program's side of `ulpscope run --command`."""

import os
import sys
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]

FUNCTION = os.environ["ULPSCOPE_FUNCTION"]
ARGUMENTS = os.environ["ULPSCOPE_ARGUMENTS"].split(",")
RESULTS = os.environ["ULPSCOPE_RESULTS"].split(",")


def serve(item_sizes: list[int], compute: Callable[[list[Bytes]], list[Bytes]]) -> None:
    """Answers every batch. `compute` takes the bytes of each argument's array, and returns those of each result's."""
    source, sink = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # so that a print cannot spoil an answer
    while header := source.read(8):
        count = int.from_bytes(header, sys.byteorder)
        answer = compute([np.frombuffer(source.read(count * size), np.uint8) for size in item_sizes])
        sink.write(sum(part.size for part in answer).to_bytes(8, sys.byteorder))
        for part in answer:
            sink.write(part.data)
        sink.flush()
