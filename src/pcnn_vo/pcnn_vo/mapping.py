"""The map frame: the odometry's path, with every correction that recognising a place has made."""

import copy

import numpy as np

from ccn_vo_common.arrays import Array, Transform
from ccn_vo_common.camera import Camera
from ccn_vo_common.geometry import invert
from pcnn_vo.features import Features
from pcnn_vo.motion import Motion
from pcnn_vo.places.following import RouteFollower
from pcnn_vo.places.loops import PlaceMemory
from pcnn_vo.places.pacing import Pacer
from pcnn_vo.places.pose_chain import PoseChain
from pcnn_vo.places.route import UNKNOWN, Route
from pcnn_vo.places.store import Landmarks
from pcnn_vo.places.verification import Search, finish
from pcnn_vo.reckoning import Step
from pcnn_vo.result import Scene

_FEWEST_KEYPOINTS = 50


class Mapper:
    def __init__(self, camera: Camera, start: Motion, memory: PlaceMemory | None, route: Route | None) -> None:
        if memory:
            memory.clear()
        self.map_from_odom, self.covariance = np.eye(4), start.covariance
        self._memory, self._follower = memory, RouteFollower(camera, route) if route else None
        self._chain, self._pacer = PoseChain(memory.capacity if memory else 0), Pacer()
        self._stamp_s, self._odom_from_camera = -np.inf, start.transform
        self._before_gap = (self._stamp_s, start)
        self._has_looked = False
        self.scene: Scene | None = UNKNOWN if route else None

    def advance(self, stamp_s: float, odom_from_camera: Transform, step: Step, view: Features | None) -> None:
        """Every frame: move on, remember the place, and take one step in the search for a known one."""
        self._stamp_s, self._odom_from_camera = stamp_s, odom_from_camera
        self.covariance = Motion(covariance=self.covariance).then(step.motion).covariance
        pinned_s = np.append(self._memory.stamps_s if self._memory else (), self._before_gap[0])
        self._chain.extend(stamp_s, self.map_from_odom @ odom_from_camera, step.motion, pinned_s)
        if self._memory and view and step.tracked and step.keyframe and not (self.scene and self.scene.name):
            # Only what was tracked is surely part of the still world, and not of a bonnet or the car ahead.
            still = Landmarks(step.keyframe.points[: len(step.points)], step.keyframe.descriptors[: len(step.points)])
            self._memory.offer(stamp_s, odom_from_camera, self.covariance, view, still)
        if view is None or len(view.pixels) < _FEWEST_KEYPOINTS:
            self._pacer.step(None)
        elif self._has_looked:
            self._pacer.step(lambda: self._search(stamp_s, view))
        else:  # Worth one slow frame: the very first pose is then in the route's frame.
            self._has_looked = True
            finish(self._search(stamp_s, view))
        if self._follower:
            self.scene = self._follower.scene(self._chain, Motion(self._chain.pose, self.covariance))

    def mark_gap(self) -> None:
        """The latest frame was the last one tracked."""
        self._before_gap = (self._stamp_s, Motion(self._odom_from_camera, self.covariance))

    def bridge_gap(self, true_pose: Motion) -> None:
        """The camera is truly at this pose, in the odom frame as it was at `mark_gap`."""
        start_s, start = self._before_gap
        across = Motion(invert(start.transform) @ true_pose.transform, true_pose.covariance)
        self._chain.bend(start_s, across)
        self._settle(start.then(across).covariance)

    def path(self) -> tuple[Array, Array]:
        return self._chain.path()

    def blind_copy(self) -> "Mapper":
        """A copy that goes on from the same pose and knows no places."""
        twin = copy.copy(self)
        twin._memory, twin._follower, twin._chain, twin._pacer = None, None, PoseChain(), Pacer()
        twin.scene = self.scene and UNKNOWN
        return twin

    def _search(self, stamp_s: float, view: Features) -> Search[bool]:
        if self._follower and (fix := (yield from self._follower.search(stamp_s, view, self._chain))):
            if fix.is_expected:
                self._chain.bend(None, fix.map_from_camera)
            else:
                self._chain.relocate(fix.map_from_camera)
            self._settle(fix.map_from_camera.covariance)
            return True
        if self._memory and (closure := (yield from self._memory.search(stamp_s, view, self._chain))):
            self._chain.bend(closure.anchor_s, closure.anchor_from_camera)
            self._settle(Motion(covariance=closure.anchor_covariance).then(closure.anchor_from_camera).covariance)
            return closure.is_close
        return False

    def _settle(self, covariance: Array) -> None:
        self.map_from_odom, self.covariance = self._chain.pose @ invert(self._odom_from_camera), covariance
