#!/usr/bin/env python3
"""torch_check.py LIBTAMIS_NPP: the drop-in on PyTorch's allocations, streams and graphs. Needs a GPU."""

import ctypes
import os
import sys

import torch
from torch.nn.functional import max_pool2d


class Pair(ctypes.Structure):
    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


def maximum(npp, src, dst):
    """5x5, over the pixels of src that have every neighbour."""
    npp.nppSetStream(ctypes.c_void_p(torch.cuda.current_stream().cuda_stream))
    images = [value for t in (src[2:, 2:], dst) for value in (ctypes.c_void_p(t.data_ptr()), 4 * t.stride(0))]
    status = npp.nppiFilterMax_32f_C1R(*images, Pair(dst.shape[1], dst.shape[0]), Pair(5, 5), Pair(2, 2))
    assert status == 0, npp.tamisNppLastMessage()


def expected(src):
    return max_pool2d(src.cuda()[None], 5, 1)[0]


def main():
    npp = ctypes.CDLL(sys.argv[1])
    npp.tamisNppLastMessage.restype = ctypes.c_char_p
    # Small tensors share a block, large ones have their own, and these cross the pages of an expandable segment.
    for height, width in ((9, 11), (300, 500), (3001, 4099)):
        with torch.cuda.stream(torch.cuda.Stream()):
            sliced = torch.rand(height + 7, width + 3, device="cuda")[7:, 1:-2]
            for src in (torch.rand(height, width, device="cuda"), sliced, torch.rand(height, width).pin_memory()):
                dst = torch.empty(height - 4, width - 4, device="cuda")
                maximum(npp, src, dst)
                assert torch.equal(dst, expected(src)), (height, width)

    src = torch.zeros(64, 64, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        dst = torch.empty(60, 60, device="cuda")
        maximum(npp, src * 2, dst)
    src.uniform_()
    graph.replay()
    assert torch.equal(dst, expected(src * 2))
    assert npp.tamisNppLastMessage() == b""
    print("PASSED with allocator", os.environ.get("PYTORCH_CUDA_ALLOC_CONF") or "default")


if __name__ == "__main__":
    main()
