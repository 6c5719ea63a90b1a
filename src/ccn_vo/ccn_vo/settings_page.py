"""docs/settings.md, from the declarations: `python -m ccn_vo.settings_page > docs/settings.md`."""

import json

from ccn_vo.configuration import NODES
from ccn_vo_common.settings import Declaration

INTRODUCTION = """\
# Settings

<!-- Generated: python -m ccn_vo.settings_page > docs/settings.md -->

Each setting is a ROS parameter of its node, and `ccn-vo` takes it too. Both read the same files:

```yaml
/**/speed_cnn:          # or /** for every node that has the setting
  ros__parameters:
    camera_height: 1.3
```

```bash
ros2 launch ccn_vo pipeline.launch.py config:=my_car.yaml
ccn-vo run my_bag --config my_car.yaml --set detector=pcnn
```

A misspelt name, a wrong type or a value out of range is refused by name. `--set` is applied after the file, and
`--set pcnn_vo.NAME=VALUE` reaches one node only. `--config` also takes the name of a file in [config/](../config):
`default`, `kitti`, `malaga` or `paper`. The command line ignores namespaces in a file, and the settings that concern
only ROS.
"""


def settings_page() -> str:
    sections: dict[str, dict[str, Declaration]] = {}
    everything = [
        (name, one, node) for node in NODES for group in NODES[node] for name, one in group.declarations().items()
    ]
    for name, declaration, _ in everything:
        nodes = dict.fromkeys(f"`{node}`" for *other, node in everything if other == [name, declaration])
        sections.setdefault("Every node" if len(nodes) == len(NODES) else ", ".join(nodes), {})[name] = declaration
    lines = [INTRODUCTION]
    for title in sorted(sections, key=lambda title: (title == "Every node", title.count(","))):
        lines += [f"## {title}\n", "| Setting | Default | Values | Meaning |", "| --- | --- | --- | --- |"]
        lines += [*(_row(*setting) for setting in sections[title].items()), ""]
    return "\n".join(lines)


def _row(name: str, declaration: Declaration) -> str:
    values = ", ".join(f"`{choice}`" for choice in declaration.choices)
    if declaration.bounds:
        values = "{:g} to {:g}".format(*declaration.bounds)
    values, meaning = f"{values} {declaration.unit}".strip(), declaration.description.rstrip(".")
    return f"| `{name}` | `{json.dumps(declaration.default)}` | {values} | {meaning}. |"


if __name__ == "__main__":
    print(settings_page(), end="")
