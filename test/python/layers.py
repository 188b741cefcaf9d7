"""A PointNet++ set-abstraction layer, on gpcl and on plain PyTorch."""

import gpcl
import torch
from support import squared_distances

NPOINT, RADIUS, NSAMPLE = 32, 0.4, 16


def group_with_gpcl(xyz, features):
    channels = xyz.transpose(1, 2)
    centres = gpcl.gather_points(channels, gpcl.farthest_point_sample(xyz, NPOINT))
    indices = gpcl.ball_query(RADIUS, NSAMPLE, xyz, centres.transpose(1, 2))
    offsets = gpcl.group_points(channels, indices) - centres[..., None]
    return torch.cat([offsets, gpcl.group_points(features, indices)], 1)


def group_with_torch(xyz, features):
    groups = []
    for points, values in zip(xyz, features):
        distances = squared_distances(points.detach(), points.detach())
        samples = [0]
        while len(samples) < NPOINT:
            samples.append(int(distances[samples].amin(0).argmax()))
        outside = distances[samples] >= torch.tensor(RADIUS) ** 2
        outside, order = outside.int().sort(dim=1, stable=True)
        indices = torch.where(outside[:, :NSAMPLE] == 0, order[:, :NSAMPLE], order[:, :1])
        offsets = points[indices] - points[samples][:, None]
        groups.append(torch.cat([offsets.permute(2, 0, 1), values[:, indices]]))
    return torch.stack(groups)


def abstract(group, xyz, features, weights):
    """A shared perceptron, then the maximum over each ball."""
    return (group(xyz, features).permute(0, 2, 3, 1) @ weights).tanh().amax(2)


def inputs(device, count=500, seed=0):
    random = torch.Generator().manual_seed(seed)
    shapes = [(3, count, 3), (3, 5, count), (8, 6)]
    return [
        (torch.rand(shape, generator=random) * 2 - 1).to(device).requires_grad_()
        for shape in shapes
    ]


def output_and_gradients(layer, tensors):
    output = layer(*tensors)
    return output, torch.autograd.grad(output.square().sum(), tensors)


def with_gpcl(*tensors):
    return abstract(group_with_gpcl, *tensors)


def with_torch(*tensors):
    return abstract(group_with_torch, *tensors)
