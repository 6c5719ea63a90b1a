from pathlib import Path

from setuptools import find_packages, setup

setup(
    name="ccn_vo",
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={"ccn_vo": ["py.typed", "config/*", "report/*.html", "bench/folds/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/ccn_vo"]),
        ("share/ccn_vo", ["package.xml"]),
        ("share/ccn_vo/launch", [str(path) for path in Path("launch").glob("*.*")]),
        ("share/ccn_vo/config", [str(path) for path in Path("config").glob("*.*")]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["ccn-vo = ccn_vo.cli:main", "player = ccn_vo.ros.player:main"]},
)
