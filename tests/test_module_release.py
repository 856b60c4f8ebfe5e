"""Recognising the module by its source, and the release that a call gets."""

import json

import pytest
from support import module

from eksnglint.data import modules
from eksnglint.sources.eks_module.release import recognise, resolve

NAME = "terraform-aws-modules/eks/aws"
REPOSITORY = "terraform-aws-modules/terraform-aws-eks"
MANAGED = "modules/eks-managed-node-group"
NEWEST = modules.releases()[-1]


@pytest.mark.parametrize(
    ("source", "submodule", "pinned"),
    [
        (NAME, None, None),
        (f"registry.opentofu.org/{NAME}", None, None),
        (f"{NAME}//{MANAGED}", "managed", None),
        (f"{NAME}//modules/self-managed-node-group/", "self-managed", None),
        (f"tfr:///{NAME}//.?version=20.8.5", None, "20.8.5"),
        (f"github.com/{REPOSITORY}", None, None),
        (f"git@github.com:{REPOSITORY}.git?ref=v19.21.0", None, "v19.21.0"),
        (f"git::ssh://git@github.com/{REPOSITORY}.git?depth=1&ref=v19.21.0", None, "v19.21.0"),
        (f"git::https://github.com/{REPOSITORY}.git//{MANAGED}?ref=v20.0.0", "managed", "v20.0.0"),
        (f"git::https://github.com/{REPOSITORY}.git?ref=v20.0.0//{MANAGED}", "managed", "v20.0.0"),
    ],
)
def test_recognised_sources(source, submodule, pinned):
    assert recognise(source, {}) == (submodule, pinned)


@pytest.mark.parametrize(
    "source",
    [
        "acme/eks/aws",
        f"not-{NAME}",
        f"./{NAME}",
        f"{NAME}//modules/karpenter",
        "terraform-aws-modules/eks-pod-identity/aws",
        f"github.com/{REPOSITORY}-pod-identity",
        "github.com/acme/terraform-aws-eks?ref=v20.0.0",
    ],
)
def test_other_sources(source):
    assert recognise(source, {}) is None


def test_a_declared_fork_takes_the_declared_version():
    forks = {"github.com/acme/eks": "19.21.0"}
    assert recognise(f"github.com/acme/eks//{MANAGED}?ref=ours", forks) == ("managed", "19.21.0")


@pytest.mark.parametrize(
    ("constraint", "version"),
    [
        ("19.5.1", (19, 5, 1)),
        ("= v19.5.1", (19, 5, 1)),
        ("refs/tags/v19.5.1", (19, 5, 1)),
        ("20.8", (20, 8, 0)),
        ("~> 20.8", (20, 37, 2)),
        ("~>20.8.0", (20, 8, 5)),
        (">= 18, < 20", (19, 21, 0)),
        ("~> 20.0, != 20.37.2", (20, 37, 1)),
        ("<= 18.2.4", (18, 2, 4)),
        ("", NEWEST),
        ("master", NEWEST),
        ("2cb1fac31b0fc2dd6a236b0c0678df75819c5a3b", (19, 21, 0)),
        ("2cb1fac", (19, 21, 0)),
    ],
)
def test_the_newest_allowed_release_is_taken(constraint, version):
    release = resolve(constraint, None)
    assert (release.version, release.is_newer) == (version, False)


@pytest.mark.parametrize("constraint", ["~> 16.0", "~> 99.0", "my-branch", "0" * 40, "> 20, < 19"])
def test_constraints_with_no_known_release(constraint):
    assert resolve(constraint, None) is None


@pytest.mark.parametrize(
    ("constraint", "installed"), [("21.99.0", None), (">= 21.99", None), ("~> 21.0", "21.99.0")]
)
def test_a_newer_release_behaves_as_the_newest_known(constraint, installed):
    release = resolve(constraint, installed)
    assert (release.version, release.is_newer) == (NEWEST, True)


def test_only_an_open_constraint_may_be_newer():
    assert resolve(">= 20.0", None).may_be_newer
    assert not resolve("~> 20.0", None).may_be_newer


def installed(key, version):
    return json.dumps({"Modules": [{"Key": key, "Version": version}]})


@pytest.mark.parametrize(
    ("manifest", "is_too_old"),
    [
        (installed("cluster.eks", "20.5.0"), True),
        (installed("cluster.eks", "19.0.0"), False),
        (installed("eks", "20.5.0"), False),
        ("{ broken", False),
    ],
    ids=["installed", "outside the constraint", "another call", "unreadable"],
)
def test_the_installed_release_is_preferred(manifest, is_too_old, project):
    files = {
        "main.tf": 'module "cluster" {\n  source = "./cluster"\n  count  = 1\n}\n',
        "cluster/main.tf": module("use_latest_ami_release_version = true", "~> 20.0"),
        ".terraform/modules/modules.json": manifest,
    }
    places = project.write(files).places("unknown-node-group-key")
    assert places == ["cluster/main.tf:7"] * is_too_old


def test_an_unreadable_version_is_reported_as_unchecked(project):
    report = project.write({"main.tf": module("disk_size = 100", "16.2.0")}).check()
    assert report["findings"] == []
    assert "16.2.0" in report["unchecked"][0]["message"]


@pytest.mark.parametrize(
    ("version", "group", "sent"),
    [
        ("21.0.0", "", None),
        ("21.0.2", "", None),
        ("21.0.2", 'ami_type = "BOTTLEROCKET_x86_64"', None),
        ("21.0.2", 'ami_id = ""', "AL2023_x86_64_STANDARD"),
        ("21.0.3", "", "AL2023_x86_64_STANDARD"),
        ("21.0.3", "ami_id = null", "AL2023_x86_64_STANDARD"),
    ],
)
def test_early_v21_takes_a_missing_image_id_for_a_custom_image(version, group, sent, project):
    (shown,) = project.write({"main.tf": module(group, version)}).show()["groups"]
    assert shown["ami_type"] == sent


@pytest.mark.parametrize(
    ("line", "sent"), [("", "AL2023_x86_64_STANDARD"), ("ami_id = null", None)]
)
def test_the_early_v21_submodule_keeps_its_own_default(line, sent, project):
    call = f'module "group" {{\nsource = "{NAME}//{MANAGED}"\nversion = "21.0.2"\n{line}\n}}\n'
    (shown,) = project.write({"main.tf": call}).show()["groups"]
    assert shown["ami_type"] == sent


@pytest.mark.parametrize(
    "group",
    [
        'ami_type = "AL2023_ARM_64_STANDARD"\ninstance_types = ["m7g.large"]',
        'ami_type = "BOTTLEROCKET_x86_64"\nbootstrap_extra_args = "[settings.kubernetes]"',
    ],
)
def test_a_finding_on_a_type_that_is_not_sent_names_the_release(group, project):
    rules = ("--select", "ami-architecture-mismatch,user-data-wrong-format")
    (finding,) = project.write({"main.tf": module(group, "21.0.1")}).check(*rules)["findings"]
    assert "21.0.1 otherwise sends no ami_type" in finding["help"]
    assert project.write({"main.tf": module(group, "21.0.3")}).check(*rules)["findings"] == []
