"""The upstream copies that tables are built from, and the revision of each."""

import argparse
import gzip
import json
import subprocess
import zipfile
from pathlib import Path
from typing import Any, NamedTuple


class Checkout(NamedTuple):
    path: Path
    revision: str
    date: str

    def read(self, name: str) -> str:
        return (self.path / name).read_text(encoding="utf-8")


class ServiceModel(NamedTuple):
    shapes: dict[str, Any]
    source: str
    date: str


def checkout(argument: str) -> Checkout:
    """Read a command-line argument: a git checkout, or `PATH,REVISION,DATE` for an export."""
    if (Path(argument) / ".git").exists():
        command = ["git", "-C", argument, "log", "-1", "--format=%h %cs"]
        revision, date = subprocess.check_output(command, text=True).split()
        return Checkout(Path(argument), revision, date)
    path, *stamp = argument.rsplit(",", 2)
    if len(stamp) != 2 or not Path(path).is_dir():
        raise argparse.ArgumentTypeError("expected a git checkout, or PATH,REVISION,DATE")
    return Checkout(Path(path), *stamp)


def service_model(wheel: Path, service: str) -> ServiceModel:
    """Read an AWS API model, such as `eks/2017-11-01`, from a botocore wheel."""
    with zipfile.ZipFile(wheel) as archive:
        entry = archive.getinfo(f"botocore/data/{service}/service-2.json.gz")
        shapes = json.loads(gzip.decompress(archive.read(entry)))["shapes"]
    version = wheel.name.split("-")[1]
    year, month, day = entry.date_time[:3]
    return ServiceModel(shapes, f"botocore {version} {service}", f"{year}-{month:02}-{day:02}")
