"""Rebuild nodeadm.json from the CRD of NodeConfig, and the kubelet's type that nodeadm vendors."""

import argparse
import re
from typing import Any

import yaml
from fields import Fields, amend, fields_of
from table import write_table
from upstream import checkout

CRD = "nodeadm/crds/node.eks.aws_nodeconfigs.yaml"
KUBELET_TYPES = "nodeadm/vendor/k8s.io/kubelet/config/v1beta1/types.go"
STRING = {"type": "string"}
GO_TYPES: dict[str, dict[str, Any]] = {
    "string": STRING,
    "metav1.Duration": STRING,
    "bool": {"type": "boolean"},
    "int32": {"type": "integer"},
    "int64": {"type": "integer"},
    "[]string": {"type": "array", "items": STRING},
    "map[string]string": {"type": "object", "additionalProperties": STRING},
    "map[string]bool": {"type": "object", "additionalProperties": {"type": "boolean"}},
}
# nodeadm lowers its case, and passes it to setup-local-disks: internal/system/local_disk.go.
AMENDMENTS: Fields = {
    "spec.instance.localStorage.strategy": {
        "enum": ["RAID0", "RAID10", "Mount", "None"],
        "any_case": True,
    }
}


def kubelet_schema(go_source: str) -> dict[str, Any]:
    """A field of any other Go type takes any value."""
    body = go_source.partition("type KubeletConfiguration struct {")[2].partition("\n}")[0]
    declared = re.findall(r'(?m)^\t\w+\s+\*?(\S+)\s+`json:"(\w+)', body)
    properties = {name: GO_TYPES.get(go_type, {}) for go_type, name in declared}
    return {"type": "object", "properties": {"apiVersion": STRING, "kind": STRING, **properties}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("ami", type=checkout, help="awslabs/amazon-eks-ami")
    ami = parser.parse_args().ami
    (version,) = yaml.safe_load(ami.read(CRD))["spec"]["versions"]
    schema = version["schema"]["openAPIV3Schema"]
    kubelet = schema["properties"]["spec"]["properties"]["kubelet"]["properties"]
    kubelet["config"] = kubelet_schema(ami.read(KUBELET_TYPES))
    write_table(
        "nodeadm",
        f"awslabs/amazon-eks-ami {ami.revision}: {CRD} and {KUBELET_TYPES}",
        ami.date,
        {"NodeConfig": amend(fields_of(schema), AMENDMENTS)},
    )


if __name__ == "__main__":
    main()
