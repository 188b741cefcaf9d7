"""Trains a PointNet++ with a decoder to label each point as ground or ball.

usage: python examples/feature_propagation.py
"""

import gpcl
import torch
from set_abstraction import SetAbstraction
from torch import Tensor, nn


class FeaturePropagation(nn.Module):
    """Features (B, C, M) of centres (B, M, 3) become features (B, D, N) of points (B, N, 3)."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.perceptron = nn.Sequential(
            nn.Conv1d(channels, width, 1), nn.BatchNorm1d(width), nn.ReLU()
        )

    def forward(self, xyz: Tensor, centres: Tensor, features: Tensor) -> Tensor:
        distances, indices = gpcl.three_nn(xyz, centres)
        closeness = 1 / (distances + 1e-8)
        weights = closeness / closeness.sum(dim=2, keepdim=True)
        return self.perceptron(gpcl.three_interpolate(features, indices, weights))


def make_batch(device: str) -> "tuple[Tensor, Tensor]":
    """Eight scenes of a ball over the ground, each at its own height; and which points are ball."""
    is_ball = torch.rand(8, 256, device=device) < 0.5
    ball = nn.functional.normalize(torch.randn(8, 256, 3, device=device), dim=2) / 2
    ground = torch.rand(8, 256, 3, device=device) * 2 - 1
    ground[..., 2] = -1
    shift = 5 * torch.randn(8, 1, 3, device=device)
    return torch.where(is_ball[..., None], ball, ground) + shift, is_ball.long()


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    encoder = SetAbstraction(npoint=48, radius=0.4, nsample=8, channels=1, width=16)
    decoder, head = FeaturePropagation(channels=16, width=16), nn.Conv1d(16, 2, 1)
    network = nn.ModuleList([encoder, decoder, head]).to(device)
    optimiser = torch.optim.Adam(network.parameters(), lr=0.03)
    for _ in range(30):
        xyz, labels = make_batch(device)
        scores = head(decoder(xyz, *encoder(xyz, xyz.new_ones(8, 1, 256))))
        optimiser.zero_grad()
        nn.functional.cross_entropy(scores, labels).backward()
        optimiser.step()
    right = (scores.argmax(dim=1) == labels).float().mean()
    print(f"{right:.0%} of the points of new scenes right, on {gpcl.last_backend()}")


if __name__ == "__main__":
    main()
