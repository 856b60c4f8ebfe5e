"""Runs real Terraform on a copy of a case, with the real module and no way out to a network.

Needs Linux, `unshare`, `ip`, and `terraform` on the PATH. Call `enter_private_network` first. Then
use `Root.test`, which calls no API, or else `Root.apply` and `Root.plan`, which run the real AWS
provider and so need `mock_aws` around them.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from module_copies import ModuleCopies, major, version_in

Json = dict[str, Any]

OUTER_NETWORK = "ORACLE_OUTER_NETWORK"
MOTO_PORT, EKS_PORT = 5000, 5001
MOCK_PROVIDER = Path(__file__).with_name("mock_provider.hcl")
PROVIDER = """
terraform {
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> %d.0" }
  }
}

provider "aws" {
  region                  = "eu-west-1"
  access_key              = "mock"
  secret_key              = "mock"
  skip_metadata_api_check = true
  max_retries             = 1
}
"""
ENVIRONMENT = {
    "CHECKPOINT_DISABLE": "1",
    "TF_IN_AUTOMATION": "1",
    "TF_INPUT": "0",
    "TF_CLI_ARGS": "-no-color",
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ENDPOINT_URL": f"http://127.0.0.1:{MOTO_PORT}",
    "AWS_ENDPOINT_URL_EKS": f"http://127.0.0.1:{EKS_PORT}",
    "AWS_ENDPOINT_URL_SSM": f"http://127.0.0.1:{EKS_PORT}",
    "MOTO_IAM_LOAD_MANAGED_POLICIES": "true",
}


class TerraformFailed(Exception):
    """Holds what Terraform or the mock printed."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The paths that `ModuleCopies` and `Root` need."""
    for name, what in (
        ("eks", "a git checkout of terraform-aws-eks, with its tags"),
        ("kms", "the same of terraform-aws-kms, which it calls"),
        ("providers", "a folder of providers, laid out as for `terraform init -plugin-dir`"),
    ):
        parser.add_argument(name, type=lambda path: Path(path).resolve(), help=what)


def _network() -> str:
    return os.readlink("/proc/self/ns/net")


def _is_private() -> bool:
    return os.environ.get(OUTER_NETWORK, _network()) != _network()


def enter_private_network() -> None:
    """Start this script again in a network namespace that has only a loopback device."""
    if not _is_private():
        command = ["unshare", "--net", "--map-root-user", *sys.orig_argv]
        os.execvpe("unshare", command, os.environ | {OUTER_NETWORK: _network()})
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def _environment(home: Path) -> dict[str, str]:
    """Of the caller's own settings and credentials, only the PATH is passed on."""
    if not _is_private():
        raise RuntimeError("call enter_private_network() first")
    return ENVIRONMENT | {"PATH": os.environ["PATH"], "HOME": str(home)}


@contextmanager
def mock_aws(command: list[str], scratch: Path) -> Iterator[None]:
    """Run a stand-in for AWS that serves EKS and SSM on EKS_PORT, and the rest on MOTO_PORT."""
    log = scratch / "mock.log"
    with log.open("w") as output:
        mock = subprocess.Popen(command, env=_environment(scratch), stdout=output, stderr=output)
    try:
        while not (_is_listening(MOTO_PORT) and _is_listening(EKS_PORT)):
            if mock.poll() is not None:
                raise TerraformFailed(f"the mock stopped:\n{log.read_text()}")
            time.sleep(0.2)
        yield
    finally:
        mock.kill()
        mock.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Root:
    """A working folder, whose state outlives the configurations that are staged in it."""

    def __init__(self, scratch: Path, copies: ModuleCopies, providers: Path) -> None:
        self._scratch, self._copies, self._providers = scratch, copies, providers
        self._folder = scratch / "root"
        self.state_file = scratch / "terraform.tfstate"
        self._state = f"-state={self.state_file}"

    def stage(self, case: Path, provider: int = 6) -> None:
        """Make a copy of the case the configuration, with this major version of the provider."""
        shutil.rmtree(self._folder, ignore_errors=True)
        shutil.copytree(case, self._folder)
        version = version_in(case)
        # Releases before 21 use arguments that version 6 of the provider removed.
        provider = 5 if version and major(version) < 21 else provider
        has_provider = any('provider "aws"' in file.read_text() for file in case.glob("*.tf"))
        name = "oracle_override.tf" if has_provider else "oracle_provider.tf"
        (self._folder / name).write_text(PROVIDER % provider)
        self._copies.localise(self._folder)
        self._run("init", f"-plugin-dir={self._providers}")

    def apply(self, parallelism: int = 30) -> None:
        self._run("apply", "-auto-approve", f"-parallelism={parallelism}", self._state)

    def plan(self, refresh: bool = True) -> Json:
        """The plan, as `terraform show -json` gives it."""
        self._run("plan", "-out=plan", f"-refresh={refresh}".lower(), self._state)
        plan: Json = json.loads(self._run("show", "-json", "plan"))
        return plan

    def state(self) -> Json:
        """The state, likewise."""
        state: Json = json.loads(self._run("show", "-json", str(self.state_file)))
        return state

    def test(self, command: Literal["plan", "apply"], overrides: str = "") -> Json:
        """The plan or state that `terraform test` reaches when providers are mocked."""
        installed = {path.name for path in self._folder.glob(".terraform/providers/*/*/*")}
        # cloudinit only renders text, and we want that text.
        others = sorted(installed - {"aws", "cloudinit"})
        # A mock reaches the modules only for a provider that the root declares.
        declarations = [f'provider "{name}" {{}}' for name in others]
        (self._folder / "oracle_mocked.tf").write_text("\n".join(declarations))
        mocks = [MOCK_PROVIDER.read_text(), *(f"mock_{line}" for line in declarations)]
        run = f'run "oracle" {{ command = {command} }}'
        (self._folder / "oracle.tftest.hcl").write_text("\n".join([*mocks, overrides, run]))
        wanted = "test_plan" if command == "plan" else "test_state"
        messages = map(json.loads, self._run("test", "-verbose", "-json").splitlines())
        result: Json = next(message[wanted] for message in messages if wanted in message)
        return result

    def _run(self, *arguments: str) -> str:
        done = subprocess.run(
            ["terraform", *arguments],
            cwd=self._folder,
            env=_environment(self._scratch),
            capture_output=True,
            text=True,
        )
        if done.returncode:
            printed = _diagnostics(done.stdout) if "-json" in arguments else ""
            raise TerraformFailed(f"terraform {arguments[0]} failed:\n{printed}{done.stderr}")
        return done.stdout


def _diagnostics(json_lines: str) -> str:
    found = (json.loads(line).get("diagnostic") for line in json_lines.splitlines())
    errors = (one for one in found if one and one["severity"] == "error")
    return "".join(
        f"{one.get('address', '')} {one['summary']}: {one['detail']}\n".lstrip() for one in errors
    )
