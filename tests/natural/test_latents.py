import pickle
import tracemalloc

import dit
import mpmath
import numpy as np
import pytest
from direct import SEEDS, as_list, information, random_channel, random_cov, random_table, resampled

import latentbounds as lb


def first(errors):
    return [errors.mediation, errors.redundancy, max(errors.weak.values())]


@pytest.mark.parametrize(
    ("n", "alpha", "expected"),
    [
        (24, 0.5, [0.001046945, 2.130707344, 0.030057092]),
        (2, 0.5, [0.196024624, 0.356847907, 0.356847907]),
        (3, 0.5, [0.091272440, 0.616111715, 0.240164480]),
        (1000, 0.5, [0.000000564, 4.821927600, 0.000721348]),
    ],
)
def test_the_spot_check(n, alpha, expected):
    errors = lb.resampled_naturality(lb.examples.noisy_measurements(n, alpha))
    assert first(errors) == pytest.approx(expected, abs=2e-9)


def test_the_known_latent_and_very_little_noise():
    known = lb.naturality(lb.examples.noisy_measurements(), latent="theta")
    assert first(known) == pytest.approx([0, 2.138992374, 0.030377016], abs=1e-9)
    quiet = lb.resampled_naturality(lb.examples.noisy_measurements(alpha=1e-4))
    assert first(quiet) == pytest.approx([0.000689769, 2.291866637, 0.030700272], abs=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_gaussian_errors_match_the_definition_in_fifty_digits(seed):
    cov, n = random_cov(seed, 4), 4
    with mpmath.workdps(50):
        sigma = mpmath.matrix(cov.tolist())
        precision = sigma**-1
        noise = mpmath.diag([1 / precision[i, i] for i in range(n)])
        slope = mpmath.eye(n) - noise * precision
        blocks = [[sigma, sigma * slope.T], [slope * sigma, slope * sigma * slope.T + noise]]
        whole = np.block([[np.array(block.tolist()) for block in row] for row in blocks])

        def h(rows):
            return mpmath.log(mpmath.det(whole[np.ix_(rows, rows)].tolist()), 2) / 2

        x, new = list(range(n)), list(range(n, 2 * n))
        lost = h(x + new) - h(x)
        expected = [sum(h([i, *new]) - h(new) for i in x) - h(x + new) + h(new)]
        expected += [h([i, *new]) - h([i]) - lost for i in x]
        expected += [h(x[:i] + x[i + 1 :] + new) - h(x[:i] + x[i + 1 :]) - lost for i in x]
    found = as_list(lb.resampled_naturality(lb.Gaussian(cov)))
    assert found == pytest.approx([float(value) for value in expected], abs=1e-10)
    assert lb.resample(lb.Gaussian(cov)).cov == pytest.approx(whole.astype(float))


@pytest.mark.parametrize("seed", SEEDS)
def test_both_gaussian_routes_agree_on_blocks(seed):
    x = lb.Gaussian(random_cov(seed, 6), names=list("ABC"), sizes=[2, 3, 1])
    through_joint = lb.naturality(lb.resample(x), latent=["A'", "B'", "C'"])
    assert as_list(lb.resampled_naturality(x)) == pytest.approx(as_list(through_joint))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", [(3, 4), (2, 3, 4), (2, 3, 2, 2)])
def test_table_errors_match_dit(shape, seed):
    x, n = random_table(seed, shape), len(shape)
    joint = resampled(x.table)
    assert lb.resample(x).table == pytest.approx(joint)
    peer, latent = dit.Distribution.from_ndarray(joint), list(range(n, 2 * n))
    others = [[j for j in range(n) if j != i] for i in range(n)]
    shared = dit.multivariate.coinformation
    expected = [dit.multivariate.total_correlation(peer, [[i] for i in range(n)], latent)]
    expected += [shared(peer, [latent, others[i]], [i]) for i in range(n)]
    expected += [shared(peer, [latent, [i]], others[i]) for i in range(n)]
    assert as_list(lb.resampled_naturality(x)) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_errors_of_any_latent_match_their_definitions(seed):
    joint = random_table(seed, (2, 3, 2)).with_latent("L", random_channel(seed, (2, 3, 2), 3))
    errors, table = lb.naturality(joint, latent="L"), joint.table
    mediation = information(table, [0], [1], [3]) + information(table, [0, 1], [2], [3])
    assert errors.mediation == pytest.approx(mediation)
    assert errors.strong["X2"] == pytest.approx(information(table, [3], [0, 2], [1]))
    assert errors.weak["X2"] == pytest.approx(information(table, [3], [1], [0, 2]))
    whole = lb.naturality(lb.resample(joint), latent=["X1'", "X2'", "X3'"])
    assert as_list(lb.resampled_naturality(joint)) == pytest.approx(as_list(whole), abs=1e-12)


def test_the_coin():
    errors = lb.resampled_naturality(lb.examples.coin(flips=10))
    assert first(errors) == pytest.approx([0.092519, 0.610394, 0.237590], abs=1e-6)


def test_a_hundred_flips_need_little_memory():
    tracemalloc.start()
    try:
        errors = lb.resampled_naturality(lb.examples.coin(flips=100))
        assert tracemalloc.get_traced_memory()[1] < 500e6
    finally:
        tracemalloc.stop()
    assert first(errors)[:2] == pytest.approx([0.082847, 0.747362], abs=1e-6)


def test_three_copies_of_a_bit_have_no_error():
    table = np.zeros((2, 2, 2))
    table[0, 0, 0] = table[1, 1, 1] = 1
    assert as_list(lb.resampled_naturality(lb.Discrete(table))) == [0] * 7


def test_an_independent_latent_mediates_independent_bits():
    assert as_list(lb.naturality(lb.Discrete(np.ones([2] * 4)), latent="X4")) == [0] * 7


def test_resampling_leaves_latents_alone():
    world = lb.examples.noisy_measurements(n=3)
    assert lb.resample(world).latents == ("theta", "X1'", "X2'", "X3'")
    pair = lb.resampled_naturality(world, observables=["X3", "X1"])
    assert pair.strong == pytest.approx({"X3": 0.356847907, "X1": 0.356847907})


def test_chunks():
    blocks = lb.chunk(lb.examples.noisy_measurements(), 3)
    found = first(lb.resampled_naturality(blocks))
    assert found == pytest.approx([0.081092, 0.749681, 0.285102], abs=1e-6)
    x = random_table(0, (2, 3, 4))
    merged = lb.chunk(x, {"B": ["X3", "X1"]})
    assert merged.table == pytest.approx(x.table.transpose(2, 0, 1).reshape(8, 3))


def test_errors_cannot_change_but_can_be_pickled():
    errors = lb.resampled_naturality(lb.examples.parity())
    with pytest.raises(TypeError):
        errors.strong["X1"] = 0
    assert pickle.loads(pickle.dumps(errors)) == errors


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda world: lb.naturality(world, latent="Q"), "unknown name: 'Q'"),
        (lambda world: lb.naturality(world, latent="X1", observables=["X1", "X2"]), "both"),
        (lambda world: lb.resample(world, observables="X1"), "at least two"),
        (lambda world: lb.resample(lb.resample(world)), "repeated name"),
        (lambda world: lb.resampled_naturality(world.cov), "Gaussian or a Discrete"),
        (lambda world: lb.chunk(world, {"B": ["X1", "theta"]}), "mixes"),
        (lambda world: lb.resample(lb.examples.die()), "draw_resampled"),
    ],
)
def test_bad_requests_are_refused(ask, cause):
    with pytest.raises(ValueError, match=cause):
        ask(lb.examples.noisy_measurements(n=3))


@pytest.mark.parametrize(
    "ask",
    [
        lb.best_latent,
        lambda joint: lb.chunk(joint, 2),
        lambda joint: lb.bottleneck_curve(joint, source="X1", target="X2", betas=0.5),
    ],
)
@pytest.mark.parametrize(("joint", "kind"), [(lb.examples.die(), "Die"), ([[1]], "list")])
def test_a_method_that_needs_the_whole_joint_refuses_anything_else(ask, joint, kind):
    with pytest.raises(ValueError, match=f"a Gaussian or a Discrete, not a {kind}"):
        ask(joint)
