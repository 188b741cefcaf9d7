"""Trains a one-layer PointNet++ to tell balls from cubes, on the GPU if there is one.

usage: python examples/set_abstraction.py
"""

import gpcl
import torch
from torch import Tensor, nn


class SetAbstraction(nn.Module):
    """Points (B, N, 3) and features (B, C, N) become centres (B, M, 3) and features (B, D, M)."""

    def __init__(self, npoint: int, radius: float, nsample: int, channels: int, width: int) -> None:
        super().__init__()
        self.npoint, self.radius, self.nsample = npoint, radius, nsample
        self.perceptron = nn.Sequential(
            nn.Conv2d(3 + channels, width, 1), nn.BatchNorm2d(width), nn.ReLU()
        )

    def forward(self, xyz: Tensor, features: Tensor) -> "tuple[Tensor, Tensor]":
        coordinates = xyz.transpose(1, 2)
        centres = gpcl.gather_points(coordinates, gpcl.farthest_point_sample(xyz, self.npoint))
        new_xyz = centres.transpose(1, 2)
        balls = gpcl.ball_query(self.radius, self.nsample, xyz, new_xyz)
        offsets = gpcl.group_points(coordinates, balls) - centres[..., None]
        groups = torch.cat([offsets, gpcl.group_points(features, balls)], dim=1)
        return new_xyz, self.perceptron(groups).amax(dim=3)


def make_batch(device: str) -> "tuple[Tensor, Tensor]":
    """Points on the surfaces of 16 shapes, and which of those are cubes."""
    is_cube = torch.rand(16, device=device) < 0.5
    rays = torch.randn(16, 256, 3, device=device)
    reach = torch.where(is_cube[:, None], rays.abs().amax(dim=2), rays.norm(dim=2))
    return rays / reach[..., None], is_cube.long()


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layer = SetAbstraction(npoint=32, radius=0.6, nsample=16, channels=3, width=16).to(device)
    head = nn.Linear(16, 2).to(device)
    optimiser = torch.optim.Adam([*layer.parameters(), *head.parameters()], lr=0.03)
    for _ in range(40):
        xyz, labels = make_batch(device)
        scores = head(layer(xyz, xyz.transpose(1, 2))[1].mean(dim=2))
        optimiser.zero_grad()
        nn.functional.cross_entropy(scores, labels).backward()
        optimiser.step()
    right = int((scores.argmax(dim=1) == labels).sum())
    print(f"{right} of {len(labels)} new shapes right, on {gpcl.last_backend()}")


if __name__ == "__main__":
    main()
