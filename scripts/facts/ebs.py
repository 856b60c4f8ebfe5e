"""Rebuild ebs.json from the documentation strings of the EC2 API model."""

import argparse
import re
from pathlib import Path

from table import write_table
from upstream import service_model

# From kubernetes-sigs/aws-ebs-csi-driver pkg/cloud/cloud.go, which has no gp3a or io2a.
MAX_IOPS_PER_GIB = {"gp3": 500, "io1": 50, "io2": 1000}


def plain(html: str) -> str:
    return re.sub(r"<[^>]+>", "", html)


def bounds(text: str) -> list[int]:
    """The first two numbers of a phrase such as `1 - 16,384 GiB`."""
    low, high = re.findall(r"\d[\d,]*", text)[:2]
    return [int(low.replace(",", "")), int(high.replace(",", ""))]


def ranges_by_type(html: str) -> dict[str, list[int]]:
    """Read list items such as `st1 and sc1: 125 - 16,384 GiB`."""
    ranges = {}
    for item in re.findall(r"<li>(.*?)</li>", html):
        names, _, limits = plain(item).partition(":")
        for name in names.split(" and "):
            ranges[name.strip()] = bounds(limits)
    return ranges


def types_after(phrase: str, html: str) -> list[str]:
    """The names in a sentence such as `Required for io1 and io2 volumes`."""
    return re.findall(r"<code>(\w+)</code>", html.split(phrase)[1].partition("volumes")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheel", type=Path, help="a botocore wheel")
    model = service_model(parser.parse_args().wheel, "ec2/2016-11-15")
    members = model.shapes["CreateVolumeRequest"]["members"]
    size, iops, throughput = (members[m]["documentation"] for m in ("Size", "Iops", "Throughput"))
    throughput_range = bounds(plain(throughput).split("Valid Range:")[1])
    with_throughput = types_after("Supported for", throughput)
    types = {
        name: {
            "size_gib": ranges_by_type(size)[name],
            "iops": ranges_by_type(iops).get(name),
            "iops_required": name in types_after("Required for", iops),
            "max_iops_per_gib": MAX_IOPS_PER_GIB.get(name),
            "throughput": throughput_range if name in with_throughput else None,
        }
        for name in sorted(model.shapes["VolumeType"]["enum"])
    }
    write_table(
        "ebs",
        f"{model.source}: CreateVolumeRequest;"
        " kubernetes-sigs/aws-ebs-csi-driver pkg/cloud/cloud.go",
        model.date,
        {"types": types},
    )


if __name__ == "__main__":
    main()
