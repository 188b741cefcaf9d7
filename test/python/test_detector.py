"""hard_voxelize() and dynamic_voxelize(), against the loop that defines them."""

import gpcl
import numpy as np
import pytest
import support
from support import cloud, lattice, need_torch

SIZE, RANGE = (0.25, 0.3, 0.7), (-0.75, -0.9, -1, 0.75, 1, 0.8)
PILLARS = (0.16, 0.16, 4), (0, -39.68, -3, 69.12, 39.68, 1)


def cells_of(points, size=SIZE, bounds=RANGE):
    size, low, high = np.float32(size), np.float32(bounds[:3]), np.float32(bounds[3:])
    cells = np.floor((points[:, :3] - low) / size)
    inside = ((cells >= 0) & (cells < np.floor((high - low) / size + 0.5))).all(1)
    return np.where(inside[:, None], cells, -1)[:, ::-1].astype(np.int32)


def members_of(cells, max_voxels):
    """The points of each voxel, by its coordinates."""
    members = {}
    for index, cell in enumerate(map(tuple, cells.tolist())):
        if cell[-1] >= 0 and (cell in members or len(members) < max_voxels):
            members.setdefault(cell, []).append(index)
    return members


def voxels_of(points, max_points, max_voxels, grid=(SIZE, RANGE)):
    members = members_of(cells_of(points, *grid), max_voxels)
    voxels = np.zeros((len(members), max_points, points.shape[1]), np.float32)
    for voxel, indices in zip(voxels, members.values()):
        voxel[: len(indices)] = points[indices[:max_points]]
    counts = [min(len(indices), max_points) for indices in members.values()]
    return voxels, np.int32(list(members)).reshape(-1, 3), np.int32(counts)


def collate(coordinates):
    numbered = [np.insert(each, 0, number, axis=1) for number, each in enumerate(coordinates)]
    return np.concatenate(numbered)


def check_all(kind, actual, expected):
    assert type(actual) is tuple and len(actual) == len(expected)
    for pair in zip(actual, expected):
        kind.check(*pair)


@pytest.mark.parametrize(
    ("count", "columns", "max_points", "max_voxels"),
    [(900, 4, 3, 50), (900, 3, 40, 2**31), (70, 7, 1, 1), (0, 4, 2, 5), (1, 4, 2, 5)],
)
def test_voxels_match_the_loop(kind, count, columns, max_points, max_voxels):
    points = lattice(1, count, columns)  # many are on faces, and on the range's ends
    found = gpcl.hard_voxelize(kind.put(points), SIZE, RANGE, max_points, max_voxels)
    check_all(kind, found, voxels_of(points, max_points, max_voxels))


def test_pillars_of_a_scan_with_settings_as_openpcdet_has_them(kind):
    scan = gpcl.read_cloud(support.DATA / "street.pcd", ["x", "y", "z", "intensity"])
    size, bounds = list(PILLARS[0]), np.float32(PILLARS[1])
    found = gpcl.hard_voxelize(kind.put(scan[::3]), size, bounds, np.int64(8), 3000)
    check_all(kind, found, voxels_of(scan[::3], 8, 3000, PILLARS))


@pytest.mark.parametrize("form", ["dense", "list", "array"])
def test_each_cloud_of_a_batch_has_its_own_cap_and_number(kind, form):
    sizes = [200] * 3 if form == "dense" else [420, 0, 9, 171]
    points = cloud(2, 600, 4)
    voxels, cells, counts = zip(
        *(voxels_of(each, 2, 30) for each in np.split(points, np.cumsum(sizes)[:-1]))
    )
    given = {"dense": None, "list": sizes, "array": kind.put(np.int64(sizes))}[form]
    batch = kind.put(points.reshape(3, 200, 4) if form == "dense" else points)
    found = gpcl.hard_voxelize(batch, SIZE, RANGE, 2, 30, sizes=given)
    check_all(kind, found, (np.concatenate(voxels), collate(cells), np.concatenate(counts)))


@pytest.mark.parametrize("sizes", [None, [300, 200]])
def test_dynamic_form_has_no_caps(kind, sizes):
    points = lattice(3, 500, 4)
    cells = collate(np.split(cells_of(points), [300])) if sizes else cells_of(points)
    kind.check(gpcl.dynamic_voxelize(kind.put(points), SIZE, RANGE, sizes=sizes), cells)
    members, inverse = members_of(cells, 500), np.full(500, -1, np.int32)
    for voxel, indices in enumerate(members.values()):
        inverse[indices] = voxel
    counts = np.int32([len(indices) for indices in members.values()])
    found = gpcl.dynamic_voxelize(kind.put(points), SIZE, RANGE, sizes=sizes, return_voxels=True)
    check_all(kind, found, (cells, np.int32(list(members)), counts, inverse))


@pytest.mark.parametrize(
    ("changes", "error", "words"),
    [
        ({"points": cloud(4, 5, 4, dtype=np.float64)}, TypeError, "must be float32"),
        ({"points": cloud(4, 5, 2)}, ValueError, r"shape \(N, 3\) or \(B, N, 3\)"),
        ({"points": cloud(4, 1, 5, 3), "sizes": [5]}, ValueError, "in a stacked batch"),
        ({"sizes": [2, 2]}, ValueError, "add up to 4, but there are 5"),
        ({"voxel_size": (1, 1)}, ValueError, "voxel_size must be 3 numbers"),
        ({"voxel_size": (1, 0, 1)}, ValueError, "voxel size in y is 0"),
        ({"point_cloud_range": (0, 9, -5, 5, -3, 1)}, ValueError, "range in y is from 9 to -3"),
        ({"max_points": -1}, ValueError, "use dynamic_voxelize"),
        ({"max_voxels": 0}, ValueError, "max_voxels is 0"),
        ({"max_points": 2**30}, ValueError, "past the limit"),
        ({"max_points": 2.5}, TypeError, "max_points must be an integer"),
    ],
)
def test_bad_argument_is_named(kind, changes, error, words):
    arguments = {
        "points": cloud(4, 5, 4), "voxel_size": SIZE, "point_cloud_range": RANGE, "max_points": 2,
        "max_voxels": 9, **changes,
    }
    with pytest.raises(error, match=words):
        gpcl.hard_voxelize(**{**arguments, "points": kind.put(arguments["points"])})


def test_gradient_and_tangent_reach_the_kept_points(device):
    torch = need_torch(device)
    points = cloud(5, 2, 300, 4)
    points[..., 3] = np.arange(1, 601).reshape(2, 300)  # tells which point is in a slot
    tensor = torch.from_numpy(points).to(device).requires_grad_()

    def voxels(each):
        return gpcl.hard_voxelize(each, SIZE, RANGE, 2, 30)[0]

    def by_indexing(each):
        return torch.cat([each.new_zeros(1, 4), each.flatten(0, 1)])[slots]

    slots = voxels(tensor).detach()[..., 3].long()
    weights = torch.randn(*slots.shape, 4, device=device)
    gradients = [
        torch.autograd.grad(each(tensor).mul_(weights).sum(), tensor)[0]
        for each in (voxels, by_indexing)
    ]
    assert torch.equal(*gradients) and gradients[0].any()
    inputs = (tensor.detach(),), (torch.randn_like(tensor),)
    assert torch.equal(*(torch.func.jvp(each, *inputs)[1] for each in (voxels, by_indexing)))
