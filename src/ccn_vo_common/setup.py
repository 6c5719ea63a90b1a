from setuptools import find_packages, setup

setup(
    name="ccn_vo_common",
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={"ccn_vo_common": ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/ccn_vo_common"]),
        ("share/ccn_vo_common", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
)
