from setuptools import find_packages, setup

setup(
    name="speed_cnn",
    version="0.1.0",
    packages=find_packages(exclude=["test"]),
    package_data={"speed_cnn": ["py.typed", "*.safetensors", "weights/*"]},
    data_files=[
        ("share/ament_index/resource_index/packages", ["resource/speed_cnn"]),
        ("share/speed_cnn", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={"console_scripts": ["speed_cnn = speed_cnn.node:main"]},
)
