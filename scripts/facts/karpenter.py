"""Rebuild karpenter.json from the CRDs of EC2NodeClass and NodePool."""

import argparse
import subprocess
from typing import Any

import yaml
from fields import LABEL_KEY, LABEL_VALUE, Fields, amend, fields_of
from table import write_table

CRDS = ("karpenter.k8s.aws_ec2nodeclasses.yaml", "karpenter.sh_nodepools.yaml")
LAST_BETA_RELEASE = "v0.37.8"
AMENDMENTS: dict[str, Fields] = {
    "karpenter.k8s.aws/v1 EC2NodeClass": {
        "spec": {"needs_one_of": ["role", "instanceProfile"]},  # Half of a CEL rule.
        # After 1.14 it may be an expression: pkg/apis/v1/kubeletconfiguration_validation.go.
        "spec.kubelet.maxPods": {"types": ["integer", "string"]},
    },
    # The controller checks these, and the pool never becomes ready: nodepool_validation.go and
    # nodeclaim_validation.go in kubernetes-sigs/karpenter.
    "karpenter.sh/v1 NodePool": {
        "spec.template.metadata.labels.<key>": LABEL_KEY,
        "spec.template.spec.requirements.[].key": LABEL_KEY,
        "spec.template.spec.requirements.[].values.[]": LABEL_VALUE,
        "spec.template.spec.startupTaints.[].key": LABEL_KEY,
        "spec.template.spec.taints.[].key": LABEL_KEY,
    },
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", help="aws/karpenter-provider-aws, with its tags")
    parser.add_argument("release", help="the tag of the newest release, such as v1.14.1")
    arguments = parser.parse_args()

    def git(*command: str) -> str:
        return subprocess.check_output(["git", "-C", arguments.checkout, *command], text=True)

    schemas: dict[str, Any] = {}
    for release, version in ((arguments.release, "v1"), (LAST_BETA_RELEASE, "v1beta1")):
        for file in CRDS:
            crd = yaml.safe_load(git("show", f"{release}:pkg/apis/crds/{file}"))["spec"]
            (served,) = (entry for entry in crd["versions"] if entry["name"] == version)
            name = f"{crd['group']}/{version} {crd['names']['kind']}"
            fields = fields_of(served["schema"]["openAPIV3Schema"])
            schemas[name] = amend(fields, AMENDMENTS.get(name, {}))
    write_table(
        "karpenter",
        f"aws/karpenter-provider-aws {arguments.release} and {LAST_BETA_RELEASE}: pkg/apis/crds",
        git("log", "-1", "--format=%cs", arguments.release).strip(),
        schemas,
    )


if __name__ == "__main__":
    main()
