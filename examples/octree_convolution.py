"""An octree convolution fed by gpcl.Octree, beside ocnn's own. Needs PyTorch and ocnn."""

import gpcl
import ocnn
import torch

DEPTH = 5


def convolve(
    octree: "gpcl.Octree[torch.Tensor]", features: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    """From features (leaves, in) and weights (27, in, out), gives (nodes, out) in the last level."""
    nothing = features.new_zeros(1, features.shape[1])
    # An empty node has label 0 and a missing neighbour is -1, so a row of zeros goes at each index.
    of_node = torch.cat([nothing, features])[octree.labels(octree.depth).long()]
    around = torch.cat([of_node, nothing])[octree.neighbours(octree.depth).long()]
    return around.flatten(1) @ weights.flatten(0, 1)


def main() -> None:
    torch.manual_seed(0)
    normals = torch.nn.functional.normalize(torch.randn(20000, 3))
    points = 0.9 * normals

    theirs = ocnn.octree.Octree(DEPTH, full_depth=1)
    theirs.build_octree(ocnn.octree.Points(points, normals))
    theirs.construct_all_neigh()
    layer = ocnn.nn.OctreeConv(3, 16)
    expected = layer(theirs.get_input_feature("N"), theirs, DEPTH)

    octree = gpcl.Octree(points, DEPTH, origin=(-1, -1, -1), edge=2)
    features = torch.nn.functional.normalize(octree.means(normals))
    result = convolve(octree, features, layer.weights)

    torch.testing.assert_close(result, expected)
    print(f"{len(result)} nodes; largest difference from ocnn: {(result - expected).abs().max():.1e}")


if __name__ == "__main__":
    main()
