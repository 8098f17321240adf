"""The random ops."""

import math

import numpy as np
import pytest

from conformance.dtypes import FLOATS, INTEGERS
from conformance.expected import exactly
from conformance.reference.random import OPS, philox

SEEDS = (0, 42, 2**64 - 1)


@pytest.mark.parametrize(
    ("counter_and_key", "block"),
    [
        ("0 0 0 0 0 0", "6627e8d5 e169c58d bc57ac4c 9b00dbd8"),
        ("ffffffff " * 6, "408f276d 41c83b0e a20bc7c6 6d5451fd"),
        ("243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0", "d16cfe09 94fdcceb 5001e420 24126ea1"),
    ],
)
def test_the_reference_gives_the_known_answers_of_random123(counter_and_key, block):
    words = [int(word, 16) for word in counter_and_key.split()]
    assert " ".join(f"{word[0]:08x}" for word in philox(np.uint64(words[:4])[:, None], words[4:])) == block


def test_the_first_raw_value_is_the_first_known_answer(service):
    reply = service.op("random_integers", shape=[], seed=0, high=float(2**64), dtype="uint64")
    exactly(0xE169C58D_6627E8D5, "uint64").check(reply.output())


@pytest.mark.sanitizer
@pytest.mark.parametrize("dtype", FLOATS)
def test_floats(job, dtype):
    for seed in SEEDS:
        job.check("random_uniform", shape=[3, 1031], seed=seed, dtype=dtype)
        job.check("random_normal", shape=[3, 1031], seed=seed, dtype=dtype)
    for low, high in ((-2.5, 7), (-3, 0), (-1001, -992)):
        job.check("random_uniform", shape=[1031], seed=7, dtype=dtype, low=low, high=high)
    job.run()


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers(job, dtype):
    least, most = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    for low, high in ((1, 7), (5, 6), (least, most), (least, most // 4 * 3)):
        job.check("random_integers", shape=[1031], seed=42, dtype=dtype, low=low, high=high)
    job.run()


def test_defaults_and_shapes(job):
    for shape in ([], [0, 3], [2, 3, 4]):
        job.check("random_uniform", shape=shape, seed=0)
        job.check("random_normal", shape=shape, seed=0)
        job.check("random_integers", shape=shape, seed=0, high=2, dtype="bool")
    job.run()


@pytest.mark.parametrize("op", ["random_uniform", "random_normal"])
def test_a_value_depends_on_its_index_and_not_on_the_shape(service, op):
    long = service.op(op, shape=[1000], seed=5).output()
    exactly(long[:21].reshape(3, 7)).check(service.op(op, shape=[3, 7], seed=5).output())


def test_draws_with_no_seed_differ_and_follow_the_seeds_in_the_reply(service):
    steps = [{"id": name, "op": "random_uniform", "shape": [33]} for name in "ab"]
    replies = [service.post_json("/v1/jobs", {"steps": steps, "outputs": ["a", "b"]}) for _ in range(2)]
    assert len({seed for reply in replies for seed in reply.ok().document["seeds"].values()}) == 4
    for reply in replies:
        for name, seed in reply.document["seeds"].items():
            OPS["random_uniform"](shape=[33], seed=seed).check(reply.output(name))


def test_the_distributions(service):
    """Kolmogorov and Smirnov's test, at a level of 0.001."""
    n = 100_000
    normal = service.op("random_normal", shape=[n], seed=1, dtype="float32").output()
    uniform = service.op("random_uniform", shape=[n], seed=1, dtype="float32").output()
    for fractions in (uniform, [(1 + math.erf(x / math.sqrt(2))) / 2 for x in normal]):
        assert abs(np.sort(fractions) - np.arange(n) / n).max() < 1.95 / math.sqrt(n)
    assert abs(np.corrcoef(abs(normal), uniform)[0, 1]) < 3.3 / math.sqrt(n)


def test_a_draw_fuses_with_its_use(service):
    steps = [
        {"id": "z", "op": "random_normal", "shape": [1_000_000], "seed": 3, "dtype": "float32"},
        {"id": "total", "op": "sum", "x": "z"},
    ]
    assert service.post_json("/v1/jobs", {"steps": steps}, dryRun="true").ok().document["peakBytes"] < 1_000_000


@pytest.mark.parametrize(
    ("op", "fields", "field"),
    [
        ("random_normal", {"seed": -1}, "seed"),
        ("random_normal", {"seed": 0.5}, "seed"),
        ("random_normal", {"dtype": "int32"}, "dtype"),
        ("random_uniform", {"low": 2}, "high"),
        ("random_uniform", {"low": "NaN"}, "low"),
        ("random_uniform", {"high": 1e5, "dtype": "float16"}, "high"),
        ("random_uniform", {"low": -1e308, "high": 1e308}, "high"),
        ("random_integers", {"high": 0}, "high"),
        ("random_integers", {"high": 2.5}, "high"),
        ("random_integers", {"high": 257, "dtype": "uint8"}, "high"),
        ("random_integers", {"low": -1, "high": 2, "dtype": "uint8"}, "low"),
        ("random_integers", {"high": 2, "dtype": "float32"}, "dtype"),
    ],
)
def test_refusals(service, op, fields, field):
    service.op(op, shape=[3], **fields).problem(422, field)
