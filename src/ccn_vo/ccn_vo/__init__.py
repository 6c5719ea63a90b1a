"""Recordings, the player, the `ccn-vo` command and its report."""
