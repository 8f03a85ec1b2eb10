import numpy as np
import pytest

from frechet_additive import datasets, get_space

SIMULATORS = [datasets.simulate_distributions, datasets.simulate_matrices]


@pytest.mark.parametrize("simulate", SIMULATORS)
@pytest.mark.parametrize("case", ["I", "II"])
def test_a_seed_fixes_a_sample_of_valid_points(simulate, case):
    sample, again = (simulate(30, case, random_state=3) for _ in range(2))
    np.testing.assert_array_equal(sample.y, again.y)
    np.testing.assert_allclose(sample.truth_at(sample.X[:4]), sample.truth[:4], atol=1e-12)
    assert get_space(sample.y.space).faults(sample.y.points) == {}


def test_normal_terms_shift_the_uniform_law_by_their_centred_means(rng):
    sample = datasets.simulate_distributions(5, "II", protocol="text", random_state=0)
    fresh = rng.uniform(size=(7, 3))
    shift = fresh[:, 0] + fresh[:, 1] ** 2 + np.exp(-fresh[:, 2]) - (1 / 2 + 1 / 3 + 1 - 1 / np.e)
    np.testing.assert_allclose(sample.truth_at(fresh), shift[:, None] + sample.y.labels, atol=1e-6)


def test_published_matrices_have_the_identity_as_their_sample_mean():
    sample = datasets.simulate_matrices(40, "II", 5, random_state=0)
    chart = get_space("log_cholesky").to_chart(sample.truth)
    np.testing.assert_allclose(chart.mean(axis=0), 0, atol=1e-12)


@pytest.mark.parametrize(("protocol", "spread"), [("published", 0.01), ("text", 0)])
def test_only_the_published_noise_reaches_the_diagonal(protocol, spread):
    sample = datasets.simulate_matrices(2000, "I", 3, protocol=protocol, random_state=0)
    noise = np.log(sample.y[:, 0, 0] / sample.truth[:, 0, 0]) / 2
    assert noise.std() == pytest.approx(spread, abs=5e-4)


@pytest.mark.parametrize("simulate", SIMULATORS)
def test_unknown_cases_and_points_outside_the_cube_are_refused(simulate):
    with pytest.raises(ValueError, match='"I" or "II"'):
        simulate(10, "III")
    with pytest.raises(ValueError, match="unit cube"):
        simulate(10).truth_at([[0, 0, 2]])
