"""Fixtures that every package's tests share."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real footage; tests that ask for it are skipped without it."""
    if "CCN_VO_DATA" not in os.environ:
        pytest.skip("CCN_VO_DATA does not name a folder of real footage")
    return Path(os.environ["CCN_VO_DATA"]).resolve()
