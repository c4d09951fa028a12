import random

import numpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agent.evals.statistics import Cluster, accuracy_interval, difference_interval, holm, paired_p_value, percentile

TRIALS = 1000


def plain(right, wrong):
    return [Cluster(1, 1)] * right + [Cluster(0, 1)] * wrong


def discordant(gained, lost, tied=0):
    return [Cluster(1, 1)] * gained + [Cluster(-1, 1)] * lost + [Cluster(0, 1)] * tied


def right_of(rng, size, chance):
    return sum(rng.random() < chance for _ in range(size))


@pytest.mark.parametrize(("right", "total"), [(0, 1), (1, 1), (1, 2), (0, 10), (7, 10), (10, 10), (1100, 1319)])
def test_independent_items_get_wilsons_interval(right, total):
    expected = stats.binomtest(right, total).proportion_ci(method="wilson")
    assert accuracy_interval(plain(right, total - right)) == pytest.approx(tuple(expected))


@pytest.mark.parametrize(("right", "wrong"), [(14, 6), (20, 0), (0, 20), (1, 0)])
def test_repeats_that_always_agree_add_no_certainty(right, wrong):
    repeated = [Cluster(5, 5)] * right + [Cluster(0, 5)] * wrong
    assert accuracy_interval(repeated) == pytest.approx(accuracy_interval(plain(right, wrong)))


def test_clusters_never_give_a_narrower_interval_than_independent_items():
    assert accuracy_interval([Cluster(2, 4)] * 50) == pytest.approx(accuracy_interval(plain(100, 100)))


def test_no_answers_say_nothing():
    assert accuracy_interval([]) == (0, 1)


def test_a_large_clustered_interval_matches_the_standard_error_of_the_cluster_means():
    rng = random.Random(1)
    clusters = [Cluster(right_of(rng, 4, rng.betavariate(1, 1)), 4) for _ in range(2000)]
    means = [cluster.score / 4 for cluster in clusters]
    expected = stats.norm.interval(0.95, numpy.mean(means), stats.sem(means))
    assert accuracy_interval(clusters) == pytest.approx(expected, abs=2e-4)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)).filter(any), min_size=1, max_size=30))
def test_an_interval_has_width_and_holds_its_score(counts):
    low, high = accuracy_interval([Cluster(right, right + wrong) for right, wrong in counts])
    assert 0 <= low <= sum(right for right, _ in counts) / sum(map(sum, counts)) <= high <= 1
    assert low < high


@pytest.mark.parametrize(("questions", "least"), [(5, 0.90), (30, 0.93)])
@pytest.mark.parametrize("accuracy", [0.5, 0.9])
@pytest.mark.parametrize("correlation", [0.1, 0.7])
def test_clustered_intervals_cover_the_truth(questions, least, accuracy, correlation):
    rng = random.Random(2)
    weight = 1 / correlation - 1
    covered = 0
    for _ in range(TRIALS):
        chances = [rng.betavariate(weight * accuracy, weight * (1 - accuracy)) for _ in range(questions)]
        sizes = [rng.randint(1, 8) for _ in chances]
        low, high = accuracy_interval([Cluster(right_of(rng, n, p), n) for n, p in zip(sizes, chances, strict=True)])
        covered += low <= accuracy <= high
    assert covered / TRIALS >= least


@pytest.mark.parametrize(("gained", "lost"), [(1, 0), (5, 0), (6, 0), (3, 3), (4, 15), (120, 90), (5000, 5200)])
def test_plain_items_get_mcnemars_exact_test(gained, lost):
    assert paired_p_value(discordant(gained, lost, 10)) == pytest.approx(stats.binomtest(gained, gained + lost).pvalue)


def test_arms_that_never_differ_are_not_told_apart():
    assert paired_p_value(discordant(0, 0, 50)) == 1


@pytest.mark.parametrize("seed", range(5))
def test_clusters_get_the_exact_permutation_test(seed):
    rng = random.Random(seed)
    gains = [rng.randint(-3, 5) for _ in range(11)]
    expected = stats.permutation_test((gains,), numpy.sum, permutation_type="samples", n_resamples=numpy.inf)
    assert paired_p_value([Cluster(gain, 5) for gain in gains]) == pytest.approx(expected.pvalue)


def test_equally_good_arms_with_different_strengths_are_rarely_told_apart():
    rng = random.Random(3)
    alarms = alarms_ignoring_clusters = covered = 0
    for _ in range(TRIALS):
        pairs = [(right_of(rng, 6, rng.random()), right_of(rng, 6, rng.random())) for _ in range(20)]
        clusters = [Cluster(second - first, 6) for first, second in pairs]
        gained, lost = (sum(max(0, sign * cluster.score) for cluster in clusters) for sign in (1, -1))
        alarms += paired_p_value(clusters) < 0.05
        alarms_ignoring_clusters += paired_p_value(discordant(gained, lost)) < 0.05
        low, high = difference_interval(clusters)
        covered += low <= 0 <= high
    assert alarms / TRIALS <= 0.06 < 0.15 < alarms_ignoring_clusters / TRIALS
    assert covered / TRIALS >= 0.93


def test_a_plain_difference_gets_bonett_and_prices_interval():
    gained, lost, total = (20 + 1) / 102, (8 + 1) / 102, 102
    expected = stats.norm.interval(0.95, gained - lost, ((gained + lost - (gained - lost) ** 2) / total) ** 0.5)
    assert difference_interval(discordant(20, 8, 72)) == pytest.approx(expected)


@given(st.integers(0, 40), st.integers(0, 40), st.integers(1, 40), st.booleans())
def test_a_difference_lies_in_its_interval(gained, lost, tied, sweep):
    clusters = discordant(gained + 1, 0) if sweep else discordant(gained, lost, tied)
    low, high = difference_interval(clusters)
    assert -1 <= low <= sum(cluster.score for cluster in clusters) / len(clusters) <= high <= 1


def test_holm_steps_down_and_keeps_the_order():
    assert holm([0.01, 0.04, 0.03, 0.005, 0.6]) == pytest.approx([0.04, 0.09, 0.09, 0.025, 0.6])
    assert holm([0.7, 0.8]) == [1, 1]


@given(st.lists(st.floats(0, 1000), min_size=1, max_size=40), st.sampled_from([0.5, 0.95]))
def test_percentiles_match_numpy(values, share):
    assert percentile(values, share) == pytest.approx(numpy.quantile(values, share))
