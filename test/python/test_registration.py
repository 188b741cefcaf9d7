"""gpcl.align(), against known motions and brute force in NumPy."""

import copy
import gc
import warnings
from concurrent.futures import ThreadPoolExecutor

import gpcl
import numpy as np
import pytest
from support import cloud, need_torch, squared_distances

SETTINGS = {
    "icp": {"max_iterations": 100, "transformation_epsilon": 1e-12},
    "point-to-plane": {"max_iterations": 100, "transformation_epsilon": 1e-12},
    "gicp": {},
    "ndt": {"resolution": 1.5},
}


def motion(yaw, *shift):
    pose = np.eye(4)
    pose[:2, :2] = [[np.cos(yaw), -np.sin(yaw)], [np.sin(yaw), np.cos(yaw)]]
    pose[:3, 3] = shift
    return pose


def moved(points, pose):
    return points @ pose[:3, :3].T + pose[:3, 3]


def room(count=1800):
    """The six faces of a box, a little rough."""
    points, rows = cloud(1, count, 3, dtype="f8"), np.arange(count)
    points[rows, rows % 3] = np.where(rows % 2, 1, -1)
    return points * [4, 2.5, 2] + cloud(2, count, 3) / 100


TRUTH = motion(0.03, 0.1, -0.05, 0.04)
TARGET = room().astype("f4")
SOURCE = moved(room(), np.linalg.inv(TRUTH)).astype("f4")


@pytest.mark.parametrize("method", SETTINGS)
def test_each_method_finds_the_motion(kind, method):
    found = gpcl.align(kind.put(SOURCE), kind.put(TARGET), method, **SETTINGS[method])
    pose = kind.get(found.pose)
    assert found and found.converged and found.iterations > 1 and pose.dtype == "f8"
    # NDT's best pose is that of its cells, and not of the points.
    np.testing.assert_allclose(pose, TRUTH, atol=5e-3 if method == "ndt" else 1e-4)
    assert (found.probability > 0) == (method == "ndt")
    gpcl.configure(backend="cpu")
    kind.check(found.pose, gpcl.align(SOURCE, TARGET, method, **SETTINGS[method]).pose)


def test_report_on_a_guess_matches_brute_force(kind):
    guess = motion(0.01, 0.2, 0, 0)
    found = gpcl.align(
        kind.put(SOURCE), kind.put(TARGET), "none", guess=kind.put(guess), max_distance=0.1, k=12
    )
    points = moved(SOURCE, guess)
    distances = squared_distances(points, TARGET)
    near = distances.min(1) <= 0.1**2
    normals = gpcl.estimate_normals(TARGET, 12)[0][distances.argmin(1)[near]]
    pivot = points[near].mean(0)
    rows = np.hstack([normals, np.cross(points[near] - pivot, normals)])
    kind.check(found.pose, guess)
    assert (found.iterations, found.inliers) == (0, near.sum()) and 0 < near.sum() < len(near)
    assert found.error == pytest.approx(distances.min(1)[near].mean(), rel=1e-4)
    np.testing.assert_allclose(kind.get(found.pivot), pivot, atol=1e-5)
    np.testing.assert_allclose(kind.get(found.information), rows.T @ rows, rtol=1e-4, atol=1e-2)


@pytest.mark.parametrize("method", ["icp", "point-to-plane", "gicp"])
def test_doubles_at_utm_coordinates_keep_their_millimetres(kind, method):
    place = np.array([4e5, 5e6, 100])
    source, target = SOURCE + place, TARGET + place
    found = gpcl.align(kind.put(source), kind.put(target), method, **SETTINGS[method])
    np.testing.assert_allclose(moved(source, kind.get(found.pose)), target, rtol=0, atol=1e-3)


def test_prepared_target_gives_the_same_bits_and_ignores_changes_to_its_array(kind):
    points = kind.put(TARGET.copy())
    prepared = gpcl.AlignmentTarget(points)
    if kind.name != "jax":  # whose arrays cannot change
        points[:] = 0
    assert len(prepared) == len(TARGET)
    for method, settings in [*SETTINGS.items(), ("gicp", {"k": 9})]:
        expected = gpcl.align(kind.put(SOURCE), kind.put(TARGET), method, **settings)
        found = gpcl.align(kind.put(SOURCE), prepared, method, **settings)
        kind.check(found.pose, kind.get(expected.pose))
        kind.check(found.information, kind.get(expected.information))
        gpcl.trim()


def test_prepared_target_serves_many_threads_and_outlives_its_settings():
    prepared = gpcl.AlignmentTarget(TARGET)
    gpcl.configure(threads=1)
    gc.collect()
    with ThreadPoolExecutor(3) as threads:
        poses = list(threads.map(lambda _: gpcl.align(SOURCE, prepared).pose, range(6)))
    np.testing.assert_array_equal(poses, [gpcl.align(SOURCE, TARGET).pose] * 6)
    with pytest.raises(TypeError, match="cannot be pickled or copied"):
        copy.copy(prepared)


@pytest.mark.parametrize("method", SETTINGS)
@pytest.mark.parametrize(
    ("source", "target", "guess", "cause"),
    [
        (SOURCE + 100, TARGET, None, "overlap"),
        (SOURCE[:0], TARGET, None, "source"),
        (SOURCE, TARGET * np.nan, None, "target"),
        (SOURCE, TARGET, motion(0, np.nan, 0, 0), "guess"),
    ],
    ids=["apart", "empty", "all-nan", "bad-guess"],
)
def test_failure_is_raised_with_its_cause(kind, method, source, target, guess, cause):
    arguments = kind.put(source), kind.put(target), method
    with pytest.raises(gpcl.AlignmentError, match=f"not converged: .*{cause}"):
        gpcl.align(*arguments, guess=guess, max_distance=1)
    found = gpcl.align(*arguments, guess=guess, max_distance=1, check=False)
    assert not found and not found.converged and cause in found.outcome
    kind.check(found.pose, np.eye(4))


def test_running_out_of_iterations_is_a_warning():
    with pytest.warns(RuntimeWarning, match="icp was still moving after 2 iterations") as caught:
        assert gpcl.align(SOURCE, TARGET, "icp", max_iterations=2).iterations == 2
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert gpcl.align(SOURCE, TARGET, "icp", max_iterations=2, check=False)
        assert gpcl.align(SOURCE, TARGET)


def test_neither_none_nor_zero_gives_the_epsilon_that_ends_pcls_ndt_at_once():
    def iterations(epsilon):
        settings = {"transformation_epsilon": epsilon, "check": False}
        return gpcl.align(SOURCE, TARGET, "ndt", **settings).iterations

    assert iterations(0.1) == 1 < iterations(None) == iterations(1e-6) <= iterations(0)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "vgicp"}, "method must be one of 'icp'"),
        ({"max_distance": 0}, "max_distance is 0; it must be positive"),
        ({"max_distance": np.nan}, "max_distance is nan"),
        ({"max_iterations": 0}, "max_iterations is 0"),
        ({"resolution": 2}, "resolution is for ndt, not for gicp"),
        ({"guess": TRUTH.T}, "is it transposed"),
        ({"guess": np.diag([2, 2, 2, 1])}, "must be a rotation"),
        ({"guess": np.diag([1, -1, 1, 1])}, "must be a rotation"),
        ({"guess": np.eye(3)}, "a row of guess must be 4 numbers"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        gpcl.align(SOURCE, TARGET, **settings)


def test_tensors_may_have_gradients_but_do_not_mix_with_arrays(device):
    source = need_torch(device).tensor(SOURCE, device=device, requires_grad=True)
    found = gpcl.align(source, gpcl.AlignmentTarget(source + 0.01))
    assert not found.pose.requires_grad
    np.testing.assert_allclose(found.pose.cpu(), motion(0, 0.01, 0.01, 0.01), atol=1e-4)
    for target in TARGET, gpcl.AlignmentTarget(TARGET):
        with pytest.raises(TypeError, match=f"target must be a tensor on {device}"):
            gpcl.align(source, target)
