"""Projects of any size, with which the benchmark shows how time and memory grow."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

REAL_PLAN = Path(__file__).parent.parent / "fixtures/changes/plain-resources/plan.json"
CALL = """variable "size" {{
  default = {size}
}}

module "eks" {{
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"

  eks_managed_node_groups = {{
{groups}  }}
}}
"""
GROUP = """    pool{index} = {{
      ami_type       = "BOTTLEROCKET_x86_64"
      instance_types = ["m6i.large"]
      disk_size      = var.size + {index}
      labels         = {{ pool = "pool{index}" }}

      bootstrap_extra_args = <<-TOML
        [settings.kubernetes]
        max-pods = 110
      TOML
    }}
"""
CALL_WITH_DEFAULTS = """module "eks{index}" {{
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"

  eks_managed_node_group_defaults = {{
    disk_size = {size}
  }}
  eks_managed_node_groups = {{
    main  = {{}}
    spare = var.spare
  }}
}}
"""
CRDS = """resource "kubernetes_manifest" "crd" {
  for_each = fileset(path.module, "crd*.yaml")
  manifest = yamldecode(file(each.value))
}
"""
APP = """apiVersion: apps/v1
kind: Deployment
metadata: {{name: {name}}}
spec:
  replicas: 2
  template:
    metadata: {{labels: {{app: {name}}}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{name: {name}}}
spec:
  maxUnavailable: 1
  selector: {{matchLabels: {{app: {name}}}}}
"""
NODE_CLASS = """apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@v20260101}]
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{tags: {tier: node}}]
  blockDeviceMappings:
    - {deviceName: /dev/xvda, ebs: {volumeSize: 100Gi, encrypted: false}}
"""
OVERLAY = """resources: [../../base]
patches:
  - target: {{kind: EC2NodeClass}}
    patch: |
      - {{op: replace, path: /spec/blockDeviceMappings/0/ebs/volumeSize, value: {size}Gi}}
"""


def generate(folder: Path, roots: int, groups: int) -> Path:
    body = "".join(GROUP.format(index=index) for index in range(groups))
    for index in range(roots):
        root = folder / f"root{index}"
        root.mkdir(parents=True)
        (root / "main.tf").write_text(CALL.format(size=50 + index, groups=body))
    return folder


def generate_groups(folder: Path, groups: int) -> Path:
    return generate(folder, 1, groups)


def generate_apps(folder: Path, apps: int) -> Path:
    generate(folder, 1, 2)
    for index in range(apps):
        (folder / f"app{index}").mkdir()
        (folder / f"app{index}" / "app.yaml").write_text(APP.format(name=f"app{index}"))
    return folder


def generate_overlays(folder: Path, overlays: int) -> Path:
    files = {"base/kustomization.yaml": "resources: [class.yaml]", "base/class.yaml": NODE_CLASS}
    for index in range(overlays):
        files[f"overlays/{index}/kustomization.yaml"] = OVERLAY.format(size=50 + index)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def generate_crds(folder: Path, count: int) -> Path:
    """A root that also installs long CRDs."""
    root = generate(folder, 1, 2) / "root0"
    (root / "crds.tf").write_text(CRDS)
    fields = "".join(
        f"    field{n}:\n      type: string\n      description: Text.\n" for n in range(2000)
    )
    for index in range(count):
        head = f"kind: CustomResourceDefinition\nmetadata:\n  name: crd{index}\n"
        (root / f"crd{index}.yaml").write_text(f"{head}spec:\n  properties:\n{fields}")
    return root


def generate_refused_fixes(folder: Path, fixes: int) -> Path:
    """Each fix would shrink a volume in the environment `dev`."""
    folder.mkdir()
    groups = "".join(
        f"    pool{index} = {{\n      disk_size = var.size + {index} * var.step\n    }}\n"
        for index in range(fixes)
    )
    step = 'variable "step" {\n  default = 1\n}\n'
    (folder / "main.tf").write_text(CALL.format(size=100, groups=groups) + step)
    (folder / "dev.tfvars").write_text("size = 8\nstep = 0\n")
    return folder


def generate_refused_defaults(folder: Path, fixes: int) -> Path:
    """Each fix would shrink the volume of a group that only shares the defaults, in `dev`."""
    folder.mkdir()
    calls = "".join(CALL_WITH_DEFAULTS.format(index=n, size=50 + n) for n in range(fixes))
    (folder / "main.tf").write_text(f'variable "spare" {{}}\n{calls}')
    (folder / "prod.tfvars").write_text("spare = { create = false }\n")
    (folder / "dev.tfvars").write_text("spare = { use_custom_launch_template = false }\n")
    return folder


def generate_environments(folder: Path, environments: int) -> Path:
    """One root with two fixes, and a variable file for each environment."""
    root = generate(folder, 1, 2) / "root0"
    for index in range(environments):
        (root / f"env{index}.tfvars").write_text(f"size = {100 + index}\n")
    return root


def generate_fixes_in_environments(folder: Path, environments: int) -> Path:
    """Each variable file declares the same group, and has a fix of its own."""
    folder.mkdir()
    call = CALL.format(size=50, groups="").replace("{\n  }", "var.groups")
    (folder / "main.tf").write_text(f'variable "groups" {{}}\n{call}')
    for index in range(environments):
        group = f"groups = {{\n  main = {{\n    disk_size = {100 + index}\n  }}\n}}\n"
        (folder / f"env{index}.tfvars").write_text(group)
    return folder


def generate_plan(folder: Path, megabytes: int) -> Path:
    """A real plan of ten groups, filled up with changes to resources of another type."""
    plan = json.loads(REAL_PLAN.read_text())
    other = plan["resource_changes"][0] | {"type": "aws_instance"}
    plan["resource_changes"] += [other] * (megabytes * 10**6 // len(json.dumps(other)))
    folder.mkdir()
    with (folder / "plan.json").open("w") as file:
        json.dump(plan, file)
    return folder


class Series(NamedTuple):
    title: str  # It has a place for the size.
    write: Callable[[Path, int], Path]
    sizes: tuple[int, ...]
    arguments: tuple[str, ...] = ()


SERIES = (
    Series("{} roots, each with two faulty groups", partial(generate, groups=2), (100, 1000)),
    Series("{} faulty groups in one call", generate_groups, (100, 1000)),
    Series("{} folders with a Deployment and a budget", generate_apps, (200, 2000)),
    Series("{} Kustomize overlays", generate_overlays, (10, 100)),
    Series("A root that decodes {} long CRDs", generate_crds, (10,)),
    Series("`--diff`, {} refused fixes in groups", generate_refused_fixes, (6, 60), ("--diff",)),
    Series(
        "`--diff`, {} refused fixes in defaults", generate_refused_defaults, (6, 60), ("--diff",)
    ),
    Series(
        "`--diff`, {} variable files, fixes in the code",
        generate_environments,
        (20, 200),
        ("--diff",),
    ),
    Series(
        "`--diff`, {} variable files, a fix in each",
        generate_fixes_in_environments,
        (20, 200),
        ("--diff",),
    ),
    Series("`check` on a plan of {} MB", generate_plan, (100,), ("check", "plan.json")),
    Series("`diff --plan` on {} MB", generate_plan, (100,), ("diff", "--plan", "plan.json")),
)
