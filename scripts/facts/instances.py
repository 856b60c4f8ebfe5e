"""Rebuild instances.json from Karpenter's reference, the VPC CNI's limits and EC2's API model."""

import argparse
import re
from pathlib import Path

from table import write_table
from upstream import Checkout, checkout, service_model

SITE = "website/content/en"
REFERENCE = "reference/instance-types.md"
POD_LIMITS = "misc/eni-max-pods.txt"
VPC_LIMITS = "pkg/providers/instancetype/zz_generated.vpclimits.go"
# The first is the record's key; the second follows from the image, not from the type.
NOT_STORED = {"node.kubernetes.io/instance-type", "kubernetes.io/os"}
FLEX = "karpenter.k8s.aws/instance-capability-flex"
# Accepted in requirements, but in neither the CRD's list nor the documented one. From
# computeRequirements in pkg/providers/instancetype/types.go, and NormalizedLabels.
UNDOCUMENTED_LABELS = {"topology.kubernetes.io/region", "topology.ebs.csi.aws.com/zone"}


def labels_by_type(karpenter: Checkout) -> dict[str, dict[str, str]]:
    # Older pages keep the types that AWS has stopped offering in the sampled regions.
    releases = [path.name for path in (karpenter.path / SITE).glob("v[0-9]*")]
    releases.sort(key=lambda name: [int(part) for part in name[1:].split(".")])
    types = {}
    for release in [*releases, "docs", "preview"]:
        for section in karpenter.read(f"{SITE}/{release}/{REFERENCE}").split("\n### `")[1:]:
            name = section.partition("`")[0]
            table = section.partition("#### Resources")[0]
            labels = dict(re.findall(r"^ \|(\S+/[^|]+)\|([^|]*)\|$", table, re.MULTILINE))
            # The oldest pages predate this label, which Karpenter derives from the name.
            labels.setdefault(FLEX, "true" if "-flex" in name else "false")
            types[name] = labels
    return types


def well_known_labels(karpenter: Checkout) -> set[str]:
    crd = karpenter.read("pkg/apis/crds/karpenter.sh_nodepools.yaml")
    allowed = " ".join(re.findall(r"rule: self in \[(.*?)\]", crd))
    page = karpenter.read(f"{SITE}/preview/concepts/scheduling.md")
    section = page.split("#### Well-Known Labels")[1].partition("\n#### ")[0]
    deprecated = section.split("deprecated labels")[1].partition("\n")[0]
    return {
        *re.findall(r'"([^"]+)"', allowed),
        *re.findall(r"^\| (\S+/\S+) ", section, re.MULTILINE),
        *re.findall(r"`([^`]+)`", deprecated),
        *UNDOCUMENTED_LABELS,
    }


def pod_addresses(cni: Checkout) -> dict[str, int]:
    limits = re.findall(r"^([\w.-]+) (\d+)$", cni.read(POD_LIMITS), re.MULTILINE)
    return {name: int(limit) for name, limit in sorted(limits)}


def types_by_interface_addresses(karpenter: Checkout) -> dict[str, list[str]]:
    """The types whose network interfaces each take this many IPv4 addresses."""
    record = r'"([\w.-]+)": \{\s*Interface: +\d+,\s*IPv4PerInterface: +(\d+)'
    found: dict[str, list[str]] = {}
    for name, addresses in sorted(re.findall(record, karpenter.read(VPC_LIMITS))):
        found.setdefault(addresses, []).append(name)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("karpenter", type=checkout, help="aws/karpenter-provider-aws")
    parser.add_argument("cni", type=checkout, help="aws/amazon-vpc-cni-k8s")
    parser.add_argument("wheel", type=Path, help="a botocore wheel")
    arguments = parser.parse_args()
    karpenter, cni = arguments.karpenter, arguments.cni
    addresses, ec2 = pod_addresses(cni), service_model(arguments.wheel, "ec2/2016-11-15")
    types = labels_by_type(karpenter)
    columns = sorted({key for labels in types.values() for key in labels} - NOT_STORED)
    write_table(
        "instances",
        f"aws/karpenter-provider-aws {karpenter.revision}: {REFERENCE}, concepts/scheduling.md"
        f", {VPC_LIMITS} and the NodePool CRD;"
        f" aws/amazon-vpc-cni-k8s {cni.revision}: {POD_LIMITS};"
        f" {ec2.source}: InstanceType",
        karpenter.date,
        {
            "well_known_labels": sorted(well_known_labels(karpenter)),
            "columns": columns,
            "types": {name: [types[name].get(key) for key in columns] for name in sorted(types)},
            "pod_addresses": addresses,
            "interface_addresses": types_by_interface_addresses(karpenter),
            "other_types": sorted(set(ec2.shapes["InstanceType"]["enum"]) - {*types, *addresses}),
        },
    )


if __name__ == "__main__":
    main()
