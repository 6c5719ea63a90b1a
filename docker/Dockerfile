# Build from the repository's root: docker build --file docker/Dockerfile --tag ccn_vo .
FROM ros:jazzy-ros-base AS pipeline
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
WORKDIR /ws
COPY . src/ccn_vo

# ROS's package server keeps only the newest version of each package, so none can be pinned.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && rosdep update --rosdistro jazzy \
    && rosdep install --yes --from-paths src --ignore-src --rosdistro jazzy \
    && rm -rf /var/lib/apt/lists/*

RUN python3 -m venv --system-site-packages /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --no-deps --index-url https://download.pytorch.org/whl/cpu torch==2.16.0 \
    && /opt/venv/bin/pip install --no-cache-dir "numpy<2" ./src/ccn_vo
ENV PATH=/opt/venv/bin:$PATH

# hadolint ignore=SC1091
RUN . /opt/ros/jazzy/setup.bash \
    && python -m colcon build \
    && sed -i '/^exec/i source /ws/install/setup.bash --' /ros_entrypoint.sh

# Kernels are compiled for the processor that runs them, so they are kept in a volume and not in the image.
ENV NUMBA_CACHE_DIR=/kernels
VOLUME /kernels
CMD ["ros2", "launch", "ccn_vo", "pipeline.launch.py"]

FROM pipeline AS rviz
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ros-jazzy-rviz2 \
    && rm -rf /var/lib/apt/lists/*
CMD ["rviz2", "-d", "/ws/install/ccn_vo/share/ccn_vo/config/pipeline.rviz"]

FROM pipeline
