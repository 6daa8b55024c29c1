"""A BERT-like layer with a dynamic batch and length, as PyTorch exports it."""

import re
import subprocess
from pathlib import Path

import ngdialect
import numpy as np
from support import Graph, check, f32, floats, integers

WIDTH, VOCABULARY, MAX_LENGTH = 16, 50, 64


def make_encoder():
    graph, seeds = Graph(), iter(range(99))
    ids, mask = graph.input("batch", "length", dtype=np.int64), graph.input("batch", "length")

    def weights(*shape):
        return floats(*shape, low=-0.5, high=0.5, seed=next(seeds))

    def project(x):
        return graph.Add(graph.MatMul(x, weights(WIDTH, WIDTH)), weights(WIDTH))

    def reshape(x, *last):
        return graph.Reshape(x, graph.Concat(graph.size(x, 0), graph.size(x, 1), [*last], axis=0))

    positions = graph.Slice(weights(MAX_LENGTH, WIDTH), [0], graph.size(ids, 1))
    x = graph.Add(graph.Gather(weights(VOCABULARY, WIDTH), ids), positions)
    query, key, value = (
        graph.Transpose(reshape(project(x), -1, 8), perm=order)
        for order in ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3])
    )
    bias = graph.Unsqueeze(graph.Mul(graph.Sub(f32(1), mask), f32(-1e4)), [1, 2])
    scores = graph.Add(graph.Div(graph.MatMul(query, key), f32(8**0.5)), bias)
    mixed = graph.Transpose(graph.MatMul(graph.Softmax(scores), value), perm=[0, 2, 1, 3])
    x = graph.LayerNormalization(graph.Add(x, project(reshape(mixed, WIDTH))), weights(WIDTH))
    return graph.build(graph.Add(x, project(graph.Gelu(project(x)))))


def make_inputs(batch, length):
    mask = np.arange(length) < integers(batch, 1, low=1, high=length + 1)
    return [integers(batch, length, low=0, high=VOCABULARY), f32(mask)]


def test_any_size(backend):
    check(make_encoder(), backend, *(make_inputs(*size) for size in [(1, 1), (3, 17), (2, 64)]))


def test_attention_is_raised(tmp_path):
    path = tmp_path / "encoder.onnx"
    path.write_bytes(make_encoder().SerializeToString())
    text = subprocess.check_output(["ng-translate", path, "-o", "-"])
    optimized = subprocess.check_output(["ng-opt", "--ng-optimize"], input=text).decode()
    assert optimized.count("ng.attention") == 1 and "ng.softmax" not in optimized


def get_resident_mebibytes():
    return int(re.findall(r"VmRSS:\s*(\d+) kB", Path("/proc/self/status").read_text())[0]) / 1024


def test_memory_stays_flat():
    model = ngdialect.compile(make_encoder().SerializeToString(), threads=1)
    ids, mask = make_inputs(8, MAX_LENGTH)
    sizes = np.random.default_rng(0).integers(1, [9, MAX_LENGTH + 1], (10_000, 2))

    def run(sizes):
        for batch, length in sizes:
            model(ids[:batch, :length], mask[:batch, :length])
        return get_resident_mebibytes()

    settled = run([ids.shape, *sizes[:200]])
    assert run(sizes) < settled + 1
