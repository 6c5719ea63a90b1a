"""Knowing a place again: on a taught route, or from earlier in the same run."""
