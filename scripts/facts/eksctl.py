"""Rebuild eksctl.json from eksctl's JSON schema and the Go structs behind it."""

import argparse
import json
import re
from collections.abc import Iterator
from typing import Any

from fields import LABEL_KEY, LABEL_VALUE, Fields, amend, fields_of
from table import write_table
from upstream import Checkout, checkout

API = "pkg/apis/eksctl.io/v1alpha5"
ARN = r"^arn:[^:]*:[^:]*:[^:]*:[^:]*:"
OFF = {"default": False}

# eksctl never applies its schema. These make it say what validation.go and defaults.go do.
SHARED: Fields = {
    "": {"required": None},  # A group with no name is given one.
    "amiFamily": {"any_case": True, "default": None},  # The default depends on the release.
    "volumeType": {"enum": None},  # It is passed on to EC2.
    "additionalVolumes.[].volumeType": {"enum": None},
    "capacityReservation.capacityReservationPreference": {"enum": ["open", "none"]},
    "instanceMarketOptions.marketType": {"enum": ["capacity-block"]},
    "labels.<key>": LABEL_KEY,
    "labels.*": LABEL_VALUE,
    "maxPodsPerNode": {"minimum": 0, "default": 0},
    "placement": {"required": ["groupName"]},
    "placement.groupName": {"min_size": 1},
    "taints.[]": {"required": ["key", "effect"]},
    "taints.[].key": LABEL_KEY,
    "taints.[].value": LABEL_VALUE,
    "taints.[].effect": {"enum": ["NoSchedule", "PreferNoSchedule", "NoExecute"]},
    **dict.fromkeys(("efaEnabled", "enableDetailedMonitoring", "propagateASGTags"), OFF),
    **dict.fromkeys(("volumeEncrypted", "additionalVolumes.[].volumeEncrypted"), OFF),
}
MANAGED: Fields = {
    "ami": {"pattern": "^(ami-|$)"},
    "launchTemplate.id": {"min_size": 1},
    "launchTemplate.version": {"pattern": "^0*[1-9][0-9]*$"},
    "updateConfig": {"needs_one_of": ["maxUnavailable", "maxUnavailablePercentage"]},
    **dict.fromkeys(("securityGroups.withLocal", "securityGroups.withShared"), OFF),
    "nodeRepairConfig.enabled": OFF,
}
SELF_MANAGED: Fields = {
    "name": {"pattern": "^[a-zA-Z0-9-]*$"},
    "asgSuspendProcesses.[]": {
        "enum": ["Launch", "Terminate", "AddToLoadBalancer", "AlarmNotification", "AZRebalance",
            "HealthCheck", "InstanceRefresh", "ReplaceUnhealthy", "ScheduledActions"]
    },
    "containerRuntime": {"enum": ["containerd", "dockerd", "docker"], "default": "containerd"},
    "cpuCredits": {"enum": ["standard", "unlimited"], "any_case": True},
    "enclaveEnabled": OFF,
    "iam.attachPolicyARNs.[]": {"pattern": ARN},
    "instancesDistribution": {"required": None},  # An instanceSelector may give the types.
    "instancesDistribution.maxPrice": {"default": None},
    "instancesDistribution.onDemandBaseCapacity": {"minimum": 0},
    "instancesDistribution.onDemandPercentageAboveBaseCapacity": {"minimum": 0, "maximum": 100},
    "instancesDistribution.spotInstancePools": {"minimum": 1, "maximum": 20},
    # The values of SpotAllocationStrategy in the EC2 API.
    "instancesDistribution.spotAllocationStrategy": {
        "enum": ["lowest-price", "diversified", "capacity-optimized",
            "capacity-optimized-prioritized", "price-capacity-optimized"]
    },
    "maxInstanceLifetime": {"minimum": 86_400},
    "outpostARN": {"pattern": "^(arn:[^:]*:outposts:[^:]*:[^:]*:|$)"},
    "taints": {"types": ["array", "object"]},  # Its UnmarshalJSON also takes a map.
}  # fmt: skip


def go_structs(eksctl: Checkout) -> dict[str, str]:
    """The body of each struct, whether declared alone or in a `type ( ... )` group."""
    pattern = re.compile(r"^(?:type |(\t))(\w+) struct \{\n(.*?)^(?(1)\t)\}", re.M | re.S)
    return {
        name: body
        for file in sorted((eksctl.path / API).glob("*.go"))
        if not file.name.endswith("_test.go")
        for _, name, body in pattern.findall(file.read_text(encoding="utf-8"))
    }


def json_keys(name: str, structs: dict[str, str]) -> Iterator[str]:
    for line in structs[name].splitlines():
        field = line.partition("//")[0].strip()
        tag = re.search(r'json:"([^",]+)', field)
        words = field.partition("`")[0].split()
        if tag:
            if tag[1] != "-":
                yield tag[1]
        elif len(words) == 1:  # embedded
            yield from json_keys(words[0].lstrip("*"), structs)
        elif words and words[0][0].isupper():
            yield words[0]


def resolved(
    schema: dict[str, Any], definitions: dict[str, Any], structs: dict[str, str]
) -> dict[str, Any]:
    """The schema with each `$ref` replaced by its definition."""
    name = schema.get("$ref", "").rpartition("/")[2]
    schema = {**definitions.get(name, {}), **schema}
    if schema.get("type") == "object":
        schema.pop("default", None)
    elif "default" in schema and schema["type"] == "boolean":
        schema["default"] = schema["default"] in (True, "true")  # Some are written as strings.
    if "items" in schema:
        schema["items"] = resolved(schema["items"], definitions, structs)
    if declared := schema.get("properties"):
        properties = {key: resolved(item, definitions, structs) for key, item in declared.items()}
        # eksctl decodes into the structs, so they decide what is accepted.
        for key in set(json_keys(name, structs)) - set(properties):
            print(f"{name}.{key} is missing from the schema; added")
            properties[key] = {}
        schema |= {"type": "object", "properties": properties}
    return schema


def group_fields(schema: dict[str, Any], amendments: Fields) -> Fields:
    fields = fields_of(schema)
    policies = {path: OFF for path in fields if path.startswith("iam.withAddonPolicies.")}
    return amend(fields, SHARED | policies | amendments)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("eksctl", type=checkout, help="eksctl-io/eksctl")
    eksctl = parser.parse_args().eksctl
    definitions = json.loads(eksctl.read(f"{API}/assets/schema.json"))["definitions"]
    structs = go_structs(eksctl)
    write_table(
        "eksctl",
        f"eksctl-io/eksctl {eksctl.revision}: {API}",
        eksctl.date,
        {
            name: group_fields(resolved({"$ref": name}, definitions, structs), amendments)
            for name, amendments in (("ManagedNodeGroup", MANAGED), ("NodeGroup", SELF_MANAGED))
        },
    )


if __name__ == "__main__":
    main()
