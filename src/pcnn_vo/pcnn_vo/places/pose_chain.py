"""The path as a pose graph in the form of a chain, corrected one constraint at a time.

Each node holds the covariance of all motions up to it, summed in the map frame. The Gauss–Newton step for one
constraint between two nodes then has a closed form: each node takes the share of the error that its part of that sum
explains. So a correction costs one pass over the nodes, and nodes can be dropped without losing anything of the rest.
"""

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.geometry import adjoint, invert
from pcnn_vo.motion import Motion, log

_OLD_NODES, _RECENT_NODES, _SPARE_NODES = 1000, 500, 500
_VARIANCE_PER_RAD = 0.01**2
"""A focal length that is slightly off scales every turn, and the odometry cannot know."""


class PoseChain:
    def __init__(self, pinned_nodes: int = 0) -> None:
        capacity = _OLD_NODES + _RECENT_NODES + _SPARE_NODES + pinned_nodes
        self._stamps_s, self._travelled_m = np.empty(capacity), np.empty(capacity)
        self._poses, self._sums = np.empty((capacity, 4, 4)), np.empty((capacity, 6, 6))
        self._count = 0
        self.travelled_m = 0.0

    @property
    def pose(self) -> Transform:
        return self._poses[self._count - 1].copy()

    def path(self) -> tuple[Array, Array]:
        return self._stamps_s[: self._count].copy(), self._poses[: self._count].copy()

    def extend(self, stamp_s: float, map_from_camera: Transform, step: Motion, pinned_s: Array) -> None:
        """When the chain is full it is thinned, but for the nodes stamped `pinned_s`."""
        if self._count == len(self._stamps_s):
            self._thin(pinned_s)
        node, length_m, carry = self._count, float(np.linalg.norm(step.transform[:3, 3])), adjoint(map_from_camera)
        self.travelled_m += length_m
        self._stamps_s[node], self._travelled_m[node], self._poses[node] = stamp_s, self.travelled_m, map_from_camera
        turn = carry[:, 3:] @ log(step.transform)[3:]
        added = carry @ step.covariance @ carry.T
        added += _VARIANCE_PER_RAD * np.outer(turn, turn) / (np.linalg.norm(turn[3:]) + 1e-12)
        self._sums[node] = added + (self._sums[node - 1] if node else 0.0)
        self._count += 1

    def at(self, stamps_s: Array) -> tuple[Array, Array, Array]:
        """Poses, the distance driven since each, and the variance of the position now relative to each."""
        nodes, lever = self._nodes(stamps_s), adjoint(invert(self.pose))[:3]
        variances = np.einsum("nab,ab->n", self._sums[self._count - 1] - self._sums[nodes], lever.T @ lever)
        return self._poses[nodes], self.travelled_m - self._travelled_m[nodes], np.maximum(variances, 0.0)

    def since(self, anchor_s: float | None) -> Motion:
        """The motion from a node, or from the map's origin, to the latest."""
        _, pose, start = self._anchor(anchor_s)
        carry = adjoint(invert(self.pose))
        return Motion(invert(pose) @ self.pose, carry @ (self._sums[self._count - 1] - start) @ carry.T)

    def bend(self, anchor_s: float | None, measured: Motion) -> None:
        """Take in another measurement of `since(anchor_s)`."""
        (first, _, start), expected, latest = self._anchor(anchor_s), self.since(anchor_s), self.pose
        poses, sums = self._poses[first : self._count], self._sums[first : self._count]
        to_map, to_latest = adjoint(latest), adjoint(invert(latest))
        weight = np.linalg.inv(expected.covariance + measured.covariance)
        pull = to_latest.T @ weight @ log(invert(expected.transform) @ measured.transform)
        shares = np.einsum("nab,ab->n", sums - start, to_latest.T @ weight @ to_latest)
        shares /= max(shares[-1], 1e-12)
        loose = np.argmax(shares > 1e-9)
        _move(poses[loose:], np.einsum("nab,b->na", sums[loose:] - start, pull))
        # What has been measured is stiff from now on, so later constraints bend the newer part of the chain.
        remaining = to_map @ expected.covariance @ weight @ measured.covariance @ to_map.T
        sums[loose:] = start + shares[loose:, None, None] * (remaining + remaining.T) / 2

    def relocate(self, map_from_camera: Motion) -> None:
        """Move the whole chain as one piece, so that it ends at this pose."""
        poses, carry = self._poses[: self._count], adjoint(map_from_camera.transform)
        poses[:] = map_from_camera.transform @ invert(self.pose) @ poses
        self._sums[: self._count] = carry @ map_from_camera.covariance @ carry.T

    def _nodes(self, stamps_s: Array) -> Array:
        return np.searchsorted(self._stamps_s[: self._count], stamps_s)

    def _anchor(self, stamp_s: float | None) -> tuple[int, Transform, Array]:
        if stamp_s is None:
            return 0, np.eye(4), np.zeros((6, 6))
        node = int(self._nodes(np.asarray(stamp_s)))
        return node, self._poses[node].copy(), self._sums[node].copy()

    def _thin(self, pinned_s: Array) -> None:
        # Stretches double in length, so that those of one thinning lie within those of the next.
        stretch = self._travelled_m // 2 ** np.ceil(np.log2(max(self.travelled_m, 1e-3) / (_OLD_NODES - 1)))
        kept = np.diff(stretch, prepend=-1) > 0
        kept[-_RECENT_NODES:] = kept[self._nodes(pinned_s)] = True
        self._count = int(kept.sum())
        for column in (self._stamps_s, self._travelled_m, self._poses, self._sums):
            column[: self._count] = column[kept]


def _move(poses: Array, twists: Array) -> None:
    """`pose @ exp(twist)` as in `motion.exp`, for many poses and twists that are given in the map frame."""
    turns = twists[:, 3:]
    shifts = twists[:, :3] + np.cross(turns, poses[:, :3, 3])
    cross = np.zeros((len(turns), 3, 3))
    cross[:, (2, 0, 1), (1, 2, 0)], cross[:, (1, 2, 0), (2, 0, 1)] = turns / 2, -turns / 2
    angles = np.linalg.norm(turns, axis=1)[:, None, None] / 2
    half_turns = np.eye(3) + np.sinc(angles / np.pi) * cross + np.sinc(angles / (2 * np.pi)) ** 2 / 2 * cross @ cross
    poses[:, :3, 3] += np.einsum("nab,nb->na", half_turns, shifts)
    poses[:, :3, :3] = half_turns @ half_turns @ poses[:, :3, :3]
