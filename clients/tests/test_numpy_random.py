"""`warpline.numpy.random`: each distribution against SciPy's exact one, and the rest against NumPy."""

import collections
import copy
import math

import numpy as np
import pytest
from scipy import stats

DRAWS = 40_000
#: Seeds are fixed, so this is the chance that a change of stream breaks one test.
SIGNIFICANCE = 1e-5


@pytest.fixture
def random(xp):
    return xp.random.default_rng(20)


def assert_counts_fit(counts, chances):
    assert stats.chisquare(counts, np.sum(counts) * np.asarray(chances) / np.sum(chances)).pvalue > SIGNIFICANCE


def assert_follows(drawn, law):
    """Counts the draws between the law's quantiles, which reach into both tails."""
    drawn = np.asarray(drawn)
    assert drawn.dtype == (np.int64 if hasattr(law.dist, "pmf") else np.float64)
    assert np.all((law.support()[0] <= drawn) & (drawn <= law.support()[1]))
    edges = np.unique(law.ppf([0.002, 0.01, *np.linspace(0.04, 0.96, 24), 0.99, 0.998]))
    edges = edges[edges < law.support()[1]]
    counts = np.bincount(np.searchsorted(edges, drawn), minlength=len(edges) + 1)
    assert_counts_fit(counts, np.diff([0, *law.cdf(edges), 1]))


LAWS = [
    ("random", (), stats.uniform()),
    ("uniform", (-2, 5), stats.uniform(-2, 7)),
    ("standard_normal", (), stats.norm()),
    ("normal", (3, 2), stats.norm(3, 2)),
    ("lognormal", (1, 0.5), stats.lognorm(0.5, scale=math.e)),
    ("standard_exponential", (), stats.expon()),
    ("exponential", (3,), stats.expon(scale=3)),
    ("rayleigh", (2,), stats.rayleigh(scale=2)),
    ("laplace", (1, 2), stats.laplace(1, 2)),
    ("logistic", (1, 2), stats.logistic(1, 2)),
    ("gumbel", (1, 2), stats.gumbel_r(1, 2)),
    ("weibull", (1.5,), stats.weibull_min(1.5)),
    ("pareto", (2.5,), stats.lomax(2.5)),
    ("power", (3,), stats.powerlaw(3)),
    ("standard_cauchy", (), stats.cauchy()),
    ("triangular", (1, 2, 5), stats.triang(0.25, 1, 4)),
    ("wald", (2, 3), stats.invgauss(2 / 3, scale=3)),
    *(("gamma", (a, 2), stats.gamma(a, scale=2)) for a in (0.05, 1, 7.5)),
    ("standard_gamma", (1e9,), stats.gamma(1e9)),
    ("chisquare", (3,), stats.chi2(3)),
    ("standard_t", (2.5,), stats.t(2.5)),
    ("noncentral_chisquare", (0.7, 5), stats.ncx2(0.7, 5)),
    ("noncentral_f", (4, 9, 30), stats.ncf(4, 9, 30)),
    ("f", (4, 9), stats.f(4, 9)),
    *(("beta", pair, stats.beta(*pair)) for pair in [(2, 5), (0.1, 0.6)]),
    *(("poisson", (lam,), stats.poisson(lam)) for lam in (0.3, 9.9, 10, 1e9)),
    *(("binomial", pair, stats.binom(*pair)) for pair in [(1, 0.5), (12, 0.8), (20, 0.5), (1000, 0.97), (10**12, 0.3)]),
    ("negative_binomial", (3.5, 0.25), stats.nbinom(3.5, 0.25)),
    ("geometric", (0.2,), stats.geom(0.2)),
    ("logseries", (0.9,), stats.logser(0.9)),
    ("zipf", (2.5,), stats.zipf(2.5)),
    ("integers", (-3, 9), stats.randint(-3, 9)),
]


@pytest.mark.parametrize(("name", "given", "law"), LAWS, ids=[f"{name}{given}" for name, given, _ in LAWS])
def test_a_distribution(random, name, given, law):
    assert_follows(getattr(random, name)(*given, size=DRAWS), law)


@pytest.mark.parametrize("kappa", [1e-9, 2, 1e4])
def test_von_mises(random, kappa):
    assert stats.kstest(np.asarray(random.vonmises(0, kappa, 5000)), stats.vonmises(kappa).cdf).pvalue > SIGNIFICANCE


@pytest.mark.parametrize(
    ("name", "columns", "law"),
    [
        ("gamma", [(0.3,), (4,)], stats.gamma),
        ("poisson", [(2,), (40,)], stats.poisson),
        ("binomial", [(5, 0.9), (300, 0.4)], stats.binom),
        ("integers", [(-5, 2), (100, 130)], stats.randint),
    ],
)
def test_each_element_has_its_own_parameters(xp, random, name, columns, law):
    drawn = np.asarray(getattr(random, name)(*map(xp.asarray, zip(*columns, strict=True)), size=(DRAWS // 2, 2)))
    for column, given in zip(drawn.T, columns, strict=True):
        assert_follows(column, law(*given))


def test_wide_array_bounds_have_no_bias(random):
    drawn = np.asarray(random.integers(0, np.uint64([3 * 2**62]), DRAWS, np.uint64))
    assert_counts_fit(np.bincount((drawn >> 62).astype(int)), [1, 1, 1])


def test_vectors(random):
    covariance = np.array([[2, -1, 1], [-1, 1, 0], [1, 0, 1.0]])  # singular
    drawn = np.asarray(random.multivariate_normal([1, 2, 3], covariance, DRAWS))
    for direction in [1, 0, 0], [1, 2, -1], [0, 1, 1]:
        assert_follows(
            drawn @ direction, stats.norm(np.dot(direction, [1, 2, 3]), (direction @ covariance @ direction) ** 0.5)
        )
    assert_follows(random.dirichlet([0.5, 2, 3], DRAWS)[:, 1], stats.beta(2, 3.5))

    chances = [0.1, 0, 0.5, 0.15, 0.25]
    counts = np.asarray(random.multinomial(60, chances, 5000))
    assert (counts.sum(1) == 60).all() and not counts[:, 1].any()
    assert_follows(counts[:, 0] + counts[:, 4], stats.binom(60, 0.35))
    with pytest.warns(RuntimeWarning, match="positive-semidefinite"):
        random.multivariate_normal([0, 0], [[1, 2], [2, 1]])


def test_samples_and_shuffles(xp, random):
    counts = np.bincount(np.asarray(random.choice(4, DRAWS, p=[0.2, 0, 0.5, 0.3])))
    assert counts[1] == 0
    assert_counts_fit(counts[[0, 2, 3]], [0.2, 0.5, 0.3])
    pairs = xp.stack([random.choice(3, 2, replace=False, p=[0.6, 0.3, 0.1]) for _ in range(60)])
    assert_counts_fit(np.bincount(np.asarray(pairs)[:, 1]), [0.3 * 6 / 7 + 0.1 * 6 / 9, 0.45 + 0.1 / 3, 0.15 + 0.3 / 7])
    orders = collections.Counter(map(tuple, random.permuted(np.tile([0, 1, 2], (6000, 1)), axis=1).tolist()))
    assert_counts_fit(list(orders.values()), [1] * 6)

    few = np.asarray(random.choice(10**15, 2000, replace=False))
    assert len(set(few)) == 2000 and abs(stats.spearmanr(few, np.arange(2000)).statistic) < 0.1
    for items in xp.arange(40).reshape(20, 2), np.arange(40).reshape(20, 2), np.arange(40).reshape(20, 2).tolist():
        before = np.array(items).tolist()
        random.shuffle(items)
        assert np.array(items).tolist() != before == sorted(np.array(items).tolist())


def test_seeds_repeat_and_streams_differ(xp, random):
    twin, (child,) = copy.deepcopy(random), random.spawn(1)
    first = random.random(4).tolist()
    assert first == twin.random(4).tolist() == xp.random.default_rng(20).random(4).tolist()
    others = [random, child, xp.random.default_rng(21), xp.random.default_rng(), xp.random.default_rng()]
    assert len({*first, *(value for other in others for value in other.random(4).tolist())}) == 24

    xp.random.seed(5)
    state, first = xp.random.get_state(), xp.random.randn(3).tolist()
    xp.random.set_state(state)
    assert first == xp.random.randn(3).tolist() == xp.random.RandomState(5).randn(3).tolist()


CALLS = """
g.random(); g.random((2, 0)); g.random(3, np.float32); g.random(3, int); g.random(-1); g.random(2.5)
g.standard_normal(out=np.empty((2, 3))); g.standard_gamma([1, 2], dtype='float32'); g.gamma(2, size=0)
g.normal([1, 2], [[1], [2], [3]]); g.normal([1, 2], size=3); g.normal([[1], [2]], size=2); g.normal(0, [1, -1])
g.uniform(2, 1); g.uniform(0, np.inf); r.uniform(2, 1); g.gamma(-1); g.beta(0, 1); g.poisson(np.nan); g.poisson(3)
g.binomial(3, 1.5); g.binomial([1.5], 0.5); g.binomial(-1, 0.5); g.geometric(0); g.zipf(1); g.triangular(1, 0, 2)
g.integers(0); g.integers(0, size=0); g.integers(256, size=2, dtype='uint8'); g.integers(257, dtype='uint8')
g.integers(2, size=2, dtype=bool); g.integers([1, 5], 5); g.integers([1, 5], 5, endpoint=True)
g.integers(3, dtype=float)
g.choice(np.ones((3, 4)), (2, 5), axis=1); g.choice([]); g.choice(3, 4, False); g.choice(2, p=[0.5, 0.6]); g.choice(2.5)
g.choice(2, p=[-1, 2]); g.choice(2, 2, False, [0, 1]); g.choice(5); g.permutation(np.ones((2, 3)), 1); g.permutation(0)
g.multinomial([3, 4], [0.5, 0.5]); g.multinomial(3, [1.0]); g.multinomial(3, [0.7, 0.7, 0]); g.dirichlet([1, 2], (3, 1))
g.multivariate_normal([0, 0], np.eye(3)); g.multivariate_normal([0], [[1]], (2, 3))
r.rand(2, 3); r.randn(); r.randint(5, size=(2, 1)); r.choice([1.5, 2], 3); r.seed(-1); r.default_rng(-1)
"""


@pytest.mark.parametrize("call", CALLS.strip().replace("\n", "; ").split("; "))
def test_shapes_types_and_errors_are_numpys(xp, call):
    def outcome(module):
        try:
            drawn = np.asarray(eval(call, {"np": module, "r": module.random, "g": module.random.default_rng(0)}))
        except (ValueError, TypeError, OverflowError) as error:
            return type(error)
        return drawn.shape, drawn.dtype

    assert outcome(xp) == outcome(np)


def test_certain_outcomes(random):
    assert random.binomial([0, 7, 7], [0.5, 0, 1]).tolist() == [0, 0, 7]
    assert [random.poisson(0), random.gamma(0), random.geometric(1), random.normal(3, 0)] == [0, 0, 1, 3]


def test_a_missing_distribution_is_named(xp, random):
    for source in random, xp.random:
        with pytest.raises(AttributeError, match="hypergeometric"):
            source.hypergeometric(1, 1, 1)
