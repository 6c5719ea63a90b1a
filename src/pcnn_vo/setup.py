from setuptools import find_packages, setup

setup(
    name="pcnn_vo",
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={"pcnn_vo": ["py.typed"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/pcnn_vo"]),
        ("share/pcnn_vo", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["pcnn_vo = pcnn_vo.node:main"]},
)
