PYTHON ?= python$(file < .python-version)
SOURCE ?= demo
VENV := $(CURDIR)/.venv
INTERFACES := src/ccn_vo_msgs ros_wheels/tf2_msgs

.PHONY: demo test lint setup

demo: setup
	.venv/bin/python -m ccn_vo.ros.demo "source:=$(SOURCE)" $(ARGS)

test: lint
	.venv/bin/pytest --numprocesses 2 --dist loadfile

lint: setup
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports
	.venv/bin/hadolint docker/Dockerfile

setup: .venv/interfaces.done

.venv/packages.done: .python-version requirements.txt constraints.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --requirement requirements.txt
	@# The ROS wheels name include folders of the machine that built them.
	sed -i 's|\(INTERFACE_INCLUDE_DIRECTORIES\) "/opt/python.*"|\1 ""|' .venv/share/*/cmake/*_pyExport.cmake
	@# PyPI's cv_bridge calls a method that NumPy 2.3 removed. ROS's own has this fix.
	sed -i 's/\.tostring()/.tobytes()/' .venv/lib/python*/site-packages/cv_bridge/core.py
	touch $@

# Installed beside the ROS wheels, so that nothing needs sourcing.
.venv/interfaces.done: $(shell find $(INTERFACES) -type f) | .venv/packages.done
	AMENT_PREFIX_PATH="$(VENV)" CMAKE_PREFIX_PATH="$(VENV)" .venv/bin/colcon --log-base .venv/colcon/log build \
		--paths $(INTERFACES) --build-base .venv/colcon/build --install-base .venv --merge-install \
		--cmake-args -Wno-dev --no-warn-unused-cli -DBUILD_TESTING=OFF -DPython3_EXECUTABLE="$(VENV)/bin/python"
	touch $@
