"""Rebuild amis.json from the EKS API model."""

import argparse
import re
from pathlib import Path

from table import write_table
from upstream import service_model

# From the README of awslabs/amazon-eks-ami, and eksctl's defaults.go.
LAST_KUBERNETES_VERSION = {"al2": [1, 32]}

# Strict, so that a new kind of name stops the build instead of being described wrongly.
NAME = re.compile(
    r"(?P<os>AL2|AL2023|BOTTLEROCKET|WINDOWS)(?:_(?:CORE|FULL)_\d{4})?_(?P<arch>x86_64|ARM_64)"
    r"(?:_STANDARD|_(?P<accelerator>GPU|NVIDIA|NEURON))?(?P<fips>_FIPS)?"
)
ACCELERATORS = {None: "", "GPU": "nvidia", "NVIDIA": "nvidia", "NEURON": "neuron"}


def describe(name: str) -> dict[str, str | bool]:
    parts = NAME.fullmatch(name)
    if parts is None:
        raise SystemExit(f"cannot describe the AMI type {name}")
    return {
        "os": parts["os"].lower(),
        "arch": "arm64" if parts["arch"] == "ARM_64" else "x86_64",
        "accelerator": ACCELERATORS[parts["accelerator"]],
        "fips": bool(parts["fips"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="a botocore wheel")
    model = service_model(parser.parse_args().wheel, "eks/2017-11-01")
    names = sorted(set(model.shapes["AMITypes"]["enum"]) - {"CUSTOM"})
    write_table(
        "amis",
        f"{model.source}: AMITypes; awslabs/amazon-eks-ami README.md",
        model.date,
        {
            "last_kubernetes_version": LAST_KUBERNETES_VERSION,
            "types": {name: describe(name) for name in names},
        },
    )


if __name__ == "__main__":
    main()
