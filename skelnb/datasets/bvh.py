"""BVH motion capture, through pybvh."""

from pathlib import Path

import numpy as np

from ..skeleton import Skeleton


def read_bvh(path: Path) -> tuple[np.ndarray, Skeleton]:
    """The world positions of a file's joints and end sites, and its skeleton."""
    import pybvh  # Slow to import, and seldom needed.

    bvh = pybvh.read_bvh_file(path, world_up="+y")  # The up axis has no effect on positions.
    number = {id(node): n for n, node in enumerate(bvh.nodes)}
    parents = [number.get(id(node.parent), -1) for node in bvh.nodes]
    return np.array(bvh.node_positions()), Skeleton([node.name for node in bvh.nodes], parents)
