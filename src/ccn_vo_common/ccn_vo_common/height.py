"""What to say when the camera's height above the road, which scales every speed, is missing or wrong."""

TOLERANCE = 0.1
"""Share by which a given height may differ from the measured one: about three times the measurement's error."""

NO_HEIGHT = "speed from one camera needs its height above the road in metres: set camera_height"


def height_contradiction(given_m: float | None, measured_m: float | None) -> str | None:
    """A warning if stereo's measurement of the road plane contradicts the height that was given."""
    if not given_m or not measured_m or abs(given_m / measured_m - 1) <= TOLERANCE:
        return None
    return (
        f"camera_height is {given_m:.2f} m, but stereo measures {measured_m:.2f} m to the road, so speeds are off by "
        f"{given_m / measured_m - 1:+.0%}: correct camera_height, or check the baseline"
    )
