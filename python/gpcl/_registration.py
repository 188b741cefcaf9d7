"""The rigid motion that aligns one cloud to another."""

from __future__ import annotations

import dataclasses
import warnings
from typing import Any, Generic, Literal, NoReturn

import numpy as np

from gpcl._arrays.checks import Array
from gpcl._arrays.cloud import CloudView
from gpcl._arrays.identify import kind_of, to_numpy
from gpcl._arrays.kind import ArrayKind
from gpcl._binding import c, library
from gpcl._binding.arguments import Rows, choice, integer, matrix, real, within
from gpcl._binding.contexts import Context
from gpcl._binding.seats import TreeHandle

_METHODS = {
    "icp": c.ALIGN_ICP, "point-to-plane": c.ALIGN_POINT_TO_PLANE, "gicp": c.ALIGN_GICP,
    "ndt": c.ALIGN_NDT, "none": c.ALIGN_NONE,
}
# The settings that other methods would ignore without a word.
_ONLY_FOR = {
    "fitness_epsilon": ("icp", "point-to-plane"), "resolution": ("ndt",), "step_size": ("ndt",),
    "outlier_ratio": ("ndt",),
}
# With PCL's default, NDT's longest step is small enough to end it, and so it takes only one.
_NDT_EPSILON = 1e-6
_ROUNDING = 0.02  # of a rotation that is written with two decimals


@dataclasses.dataclass(frozen=True, eq=False)
class Alignment(Generic[Array]):
    """What align() found. Its arrays are float64, and it is true only if it has converged.

    pose: the 4 x 4 matrix that moves source points into the target's frame. If it has not
        converged, this is the last pose reached, and the members from `inliers` on are zero.
    outcome: why the iterations ended, in words.
    probability: NDT's score for each source point.
    inliers: the number of source points that end within `max_distance` of a target point.
    error: their mean squared distance to it, as PCL's getFitnessScore().
    information: 6 x 6, how firmly the target's surfaces hold the source against shifts along x, y
        and z, and turns in radians about those axes through `pivot`. A direction that the scene
        leaves free, such as along a corridor, has an eigenvalue near 0.
    pivot: the inliers' centroid, in the target's frame.
    """

    pose: Array
    converged: bool
    outcome: str
    iterations: int
    probability: float
    inliers: int
    error: float
    information: Array
    pivot: Array

    def __bool__(self) -> bool:
        return self.converged


class AlignmentError(RuntimeError):
    """The clouds could not be aligned. The message gives the cause."""

    __module__ = "gpcl"


class AlignmentTarget(Generic[Array]):
    """A target for many calls of align(), which keeps its search tree, normals and NDT's cells.

    It holds a copy of the points, so later changes to the array do not reach it. Calls that use it
    take turns.
    """

    __module__ = "gpcl"

    def __init__(self, points: Array) -> None:
        self._kind: ArrayKind = kind_of("points", points)
        own = self._kind.copy(self._kind.take_in("points", points))
        self._view: CloudView = CloudView(self._kind, "points", own)
        self._cache: TreeHandle = TreeHandle(self._kind.device, library.target_cache_destroy)
        self._cache.in_turn(self._create_cache)

    def _create_cache(self, context: Context) -> None:
        self._cache.pointer.value = library.target_cache_create(context.handle)
        if not self._cache.pointer:
            raise MemoryError("out of memory for an AlignmentTarget")

    def __len__(self) -> int:
        return int(self._view.cloud.count)

    def __reduce__(self) -> NoReturn:
        raise TypeError("an AlignmentTarget cannot be pickled or copied; make another")


def align(
    source: Array,
    target: Array | AlignmentTarget[Array],
    method: Literal["icp", "point-to-plane", "gicp", "ndt", "none"] = "gicp",
    *,
    guess: Rows | None = None,
    max_distance: float | None = None,
    max_iterations: int | None = None,
    transformation_epsilon: float | None = None,
    rotation_epsilon: float | None = None,
    fitness_epsilon: float | None = None,
    k: int | None = None,
    resolution: float | None = None,
    step_size: float | None = None,
    outlier_ratio: float | None = None,
    check: bool = True,
) -> Alignment[Array]:
    """Finds the pose that moves `source` onto `target`, as PCL's class for that method does.

    It starts from `guess`, a 3 x 4 or 4 x 4 matrix, and pairs points up to `max_distance` apart.
    The method "none" only measures the guess. Normals are fitted to the `k` nearest points, but
    "point-to-plane" takes those of a structured target that has the field normal_x.

    The iterations end after `max_iterations`, or at a step within `transformation_epsilon` and
    `rotation_epsilon`. Both kinds of ICP also end when their error changes by a smaller share than
    `fitness_epsilon`. `resolution`, `step_size` and `outlier_ratio` are NDT's. Each setting means
    what PCL's does, and None gives PCL's default for the method. The one exception is NDT's
    `transformation_epsilon`, which is 1e-6, since PCL's would end it after one step.

    Raises AlignmentError if it does not converge, and warns if it runs out of iterations, which PCL
    counts as converged. With `check=False` it does neither: test the result yourself.
    """
    if method == "ndt" and transformation_epsilon is None:
        transformation_epsilon = _NDT_EPSILON
    options = _options(
        method, guess, {"max_iterations": max_iterations, "k": k},
        {
            "max_distance": max_distance, "transformation_epsilon": transformation_epsilon,
            "rotation_epsilon": rotation_epsilon, "fitness_epsilon": fitness_epsilon,
            "resolution": resolution, "step_size": step_size, "outlier_ratio": outlier_ratio,
        },
    )
    kind = kind_of("source", source)
    found: c.Alignment = _run(kind, source, target, options)
    outcome = library.describe_outcome(found.outcome).decode()
    if check and not found.converged:
        raise AlignmentError(f"not converged: {outcome}")
    if check and found.outcome == c.ALIGNED_AT_LIMIT:
        warnings.warn(f"{method} was still moving after {found.iterations} iterations; "
                      "raise max_iterations", RuntimeWarning, stacklevel=2)
    pose, information, pivot = (
        kind.hand_out(kind.from_numpy(np.reshape(numbers, shape)))
        for numbers, shape in [
            ([*found.pose, 0, 0, 0, 1], (4, 4)), (found.information[:], (6, 6)), (found.pivot[:], 3)
        ]
    )
    return Alignment(
        pose, found.converged, outcome, found.iterations, found.probability, found.inliers,
        found.error, information, pivot,
    )


def _rigid_motion(guess: Any) -> list[float]:
    """C, like PCL, would carry a scale into the pose. It does report a guess that is not finite."""
    if hasattr(guess, "__dlpack__") and not hasattr(guess, "tolist"):
        guess = to_numpy("guess", guess)
    # tolist() reads an array on a GPU in one copy.
    numbers = matrix("guess", guess.tolist() if hasattr(guess, "tolist") else guess)
    turn = np.reshape(numbers, (3, 4))[:, :3]
    if np.isfinite(turn).all() and (
        abs(turn @ turn.T - np.eye(3)).max() > _ROUNDING or np.linalg.det(turn) < 0
    ):
        raise ValueError("the first three columns of guess must be a rotation")
    return numbers


def _options(
    method: str, guess: Any, counts: dict[str, int | None], amounts: dict[str, float | None]
) -> c.AlignOptions:
    """C takes 0 for a default, so a 0 that the caller means must not reach it."""
    options = c.AlignOptions(choice("method", method, _METHODS))
    if guess is not None:
        options.guess = c.Pose(*_rigid_motion(guess))
    for name, count in counts.items():
        if count is not None:
            setattr(options, name, within(name, integer(name, count), 1))
    for name, amount in amounts.items():
        if amount is None:
            continue
        if method not in _ONLY_FOR.get(name, _METHODS):
            raise ValueError(f"{name} is for {' and '.join(_ONLY_FOR[name])}, not for {method}")
        if name == "transformation_epsilon" and amount == 0:
            options.transformation_epsilon = -1
        elif real(name, amount) > 0:
            setattr(options, name, float(amount))
        else:
            raise ValueError(f"{name} is {amount}; it must be positive, or None for the default")
    return options


def _run(kind: ArrayKind, source: Any, target: Any, options: c.AlignOptions) -> c.Alignment:
    is_prepared = isinstance(target, AlignmentTarget)
    target_kind = target._kind if is_prepared else kind_of("target", target)
    if target_kind is not kind:
        raise TypeError(f"target must be {kind.description}, as source is, "
                        f"not {target_kind.description}")
    source_view = CloudView(kind, "source", source)
    target_view = target._view if is_prepared else CloudView(kind, "target", target)

    def solve(context: Context) -> c.Alignment:
        found, cache = c.Alignment(), target._cache.pointer if is_prepared else None
        kind.use_current_stream(context)
        context.call(library.align, source_view.cloud, target_view.cloud, cache, options, found)
        return found

    if is_prepared:
        return target._cache.in_turn(solve)  # type: ignore[no-any-return]
    with kind.borrow_context() as context:
        return solve(context)
