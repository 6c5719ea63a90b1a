"""A speed histogram from two frames of one camera."""
