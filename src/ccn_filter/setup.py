from setuptools import find_packages, setup

setup(
    name="ccn_filter",
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={"ccn_filter": ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/ccn_filter"]),
        ("share/ccn_filter", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["ccn_filter = ccn_filter.node:main"]},
)
