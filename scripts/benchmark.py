"""Times whole processes: eksnglint beside tflint, trivy and checkov, where they are installed.

Folders given by path are compared across the tools. Generated monorepos show how time and memory
grow. "cold" starts from an empty cache folder; "second run" keeps it.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from editor_timing import seconds_for_edits

EKSNGLINT = str(Path(sys.executable).with_name("eksnglint"))
REAL_PLAN = Path(__file__).parent.parent / "fixtures/changes/plain-resources/plan.json"
PEERS = {
    "tflint": ["tflint", "--recursive"],
    "trivy": ["trivy", "config", "--quiet", "--skip-check-update", "--skip-version-check", "."],
    "checkov": ["checkov", "--quiet", "--skip-download", "--framework", "terraform", "-d", "."],
}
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


class Measured(NamedTuple):
    seconds: float
    cores: float
    megabytes: float


class Row(NamedTuple):
    work: str
    tool: str
    command: list[str]
    folder: Path
    cold: bool = False


def run_once(row: Row, cache: Path) -> Measured:
    if row.cold:
        shutil.rmtree(cache, ignore_errors=True)
    environment = os.environ | {"EKSNGLINT_CACHE_DIR": str(cache)}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    start = time.perf_counter()
    process = subprocess.Popen(row.command, cwd=row.folder, env=environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if row.command[0] == EKSNGLINT and process.returncode not in (0, 1):
        sys.exit(f"eksnglint exited {process.returncode} in {row.folder}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Measured(seconds, (usage.ru_utime + usage.ru_stime) / seconds, megabytes)


def generate(folder: Path, roots: int, groups: int) -> Path:
    body = "".join(GROUP.format(index=index) for index in range(groups))
    for index in range(roots):
        root = folder / f"root{index}"
        root.mkdir(parents=True)
        (root / "main.tf").write_text(CALL.format(size=50 + index, groups=body))
    return folder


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


def generate_crds(folder: Path) -> Path:
    """A root that also installs ten long CRDs."""
    root = (generate(folder, 1, 2) / "root0").rename(folder / "a root with CRDs")
    (root / "crds.tf").write_text(CRDS)
    fields = "".join(
        f"    field{n}:\n      type: string\n      description: Text.\n" for n in range(2000)
    )
    for index in range(10):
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


def comparisons(options: argparse.Namespace, scratch: Path) -> Iterator[list[Row]]:
    crds = [generate_crds(scratch / "crds")] if options.generated else []
    for folder in [*options.folders, *crds]:
        peers = {name: command for name, command in PEERS.items() if shutil.which(name)}
        bases = [options.base] if options.base and folder not in crds else []
        yield [
            Row(folder.name, "eksnglint, cold", [EKSNGLINT], folder, cold=True),
            Row(folder.name, "eksnglint, second run", [EKSNGLINT], folder),
            *(
                Row(
                    folder.name,
                    "eksnglint diff, cold",
                    [EKSNGLINT, "diff", "--base", base],
                    folder,
                    cold=True,
                )
                for base in bases
            ),
            *(Row(folder.name, name, command, folder) for name, command in peers.items()),
        ]
    if file := options.hook:
        imports = [sys.executable, "-c", "import click, rich.console"]
        yield [
            Row(
                "hook, unrelated file", "eksnglint, cold", [EKSNGLINT, file.name], file.parent, True
            ),
            Row("hook, unrelated file", "importing click and rich", imports, file.parent),
        ]
    if options.generated or options.overlays:
        if not shutil.which("kustomize"):
            sys.exit("timing overlays needs kustomize on PATH")
        yield [
            Row(
                f"{n} overlays",
                "eksnglint, cold",
                [EKSNGLINT],
                generate_overlays(scratch / f"overlays{n}", n),
                cold=True,
            )
            for n in (10, 100)
        ]
    if options.generated:
        sizes = {f"{n} roots": (n, 2) for n in (100, 1000)}
        sizes |= {f"{n} groups in one call": (1, n) for n in (100, 1000)}
        yield [
            Row(work, "eksnglint, cold", [EKSNGLINT], generate(scratch / work, *size), cold=True)
            for work, size in sizes.items()
        ]
        yield [
            Row(
                f"{n} app folders",
                "eksnglint, cold",
                [EKSNGLINT],
                generate_apps(scratch / f"apps{n}", n),
                cold=True,
            )
            for n in (20, 200, 2000)
        ]
        refused = {"in groups": generate_refused_fixes, "in defaults": generate_refused_defaults}
        yield [
            Row(
                f"{n} refused fixes {where}",
                "eksnglint --diff, cold",
                [EKSNGLINT, "--diff"],
                write(scratch / f"{n} fixes {where}", n),
                cold=True,
            )
            for where, write in refused.items()
            for n in (6, 60)
        ]
        fixed = {"the code": generate_environments, "each file": generate_fixes_in_environments}
        yield [
            Row(
                f"{n} variable files, fixes in {where}",
                "eksnglint --diff, cold",
                [EKSNGLINT, "--diff"],
                write(scratch / f"{n} files {where}", n),
                cold=True,
            )
            for where, write in fixed.items()
            for n in (20, 200)
        ]
        plan = generate_plan(scratch / "plan", 100)
        yield [
            Row(
                "a plan of 100 MB",
                f"eksnglint {words}",
                [EKSNGLINT, *words.split(), "plan.json"],
                plan,
            )
            for words in ("check", "diff --plan")
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=lambda path: Path(path).resolve())
    parser.add_argument("--hook", type=Path, help="a file that touches no node group")
    parser.add_argument("--base", metavar="REV", help="also time diff against this revision")
    parser.add_argument("--edit", metavar="FILE:LINE", help="also time edits there in the server")
    parser.add_argument("--generated", action="store_true", help="also time generated monorepos")
    parser.add_argument("--overlays", action="store_true", help="of those, time only the overlays")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    print("| Work | Tool | Seconds | Cores busy | Peak MB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for rows in comparisons(options, Path(scratch)):
            # The tools take turns, so that a busy moment falls on all alike. Round one warms up.
            rounds = [
                [run_once(row, Path(scratch, "cache")) for row in rows]
                for _ in range(options.runs + 1)
            ]
            for row, runs in zip(rows, zip(*rounds[1:], strict=True), strict=True):
                seconds, cores, megabytes = map(statistics.median, zip(*runs, strict=True))
                print(
                    f"| {row.work} | {row.tool} | {seconds:.3g} | {cores:.1f} | {megabytes:.0f} |",
                    flush=True,
                )
    if options.edit:
        file, _, line = options.edit.rpartition(":")
        edits = seconds_for_edits(EKSNGLINT, Path(file).resolve(), int(line), 10 * options.runs)
        print(f"| an edit | eksnglint server | {statistics.median(edits):.3g} | | |")


if __name__ == "__main__":
    main()
