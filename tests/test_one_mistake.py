"""One mistake over several keys is one finding, where the first release had one for each key."""

import json

import pytest
from support import module

RULE = ("--select", "unknown-node-group-key,unused-suppression")
NO_ENTRY_NAME = """
    block_device_mappings = {
      device_name = "/dev/xvda"
      ebs         = { volume_size = 90, encrypted = true } #1
    }"""
NO_EBS = """
    block_device_mappings = { xvda = {
      device_name = "/dev/xvda"
      volume_size = 90 #1
      encrypted   = true #1
    } }"""


@pytest.mark.parametrize(("group", "inside"), [(NO_ENTRY_NAME, "ebs"), (NO_EBS, "xvda")])
def test_the_first_release_s_baseline_still_hides_it(project, group, inside):
    entry = {"path": "main.tf", "rule": "unknown-node-group-key", "address": "module.eks"}
    entries = [
        {**entry, "key": "main", "field": f"block_device_mappings.{inside}.{key}"}
        for key in ("encrypted", "volume_size")
    ]
    stored = json.dumps({"version": 1, "findings": entries})
    project.write({"main.tf": module(group), "baseline.json": stored})
    assert len(project.check(*RULE)["findings"]) == 1
    assert project.check(*RULE, "--baseline", "baseline.json")["findings"] == []
    assert project.check("--baseline", "baseline.json")["summary"]["stale_baseline_entries"] == 0


@pytest.mark.parametrize("group", [NO_ENTRY_NAME, NO_EBS])
def test_comments_on_each_key_still_hide_it(project, group):
    commented = group.replace("#1", "# eksnglint: ignore[unknown-node-group-key]")
    report = project.write({"main.tf": module(commented)}).check(*RULE)
    assert (report["findings"], report["summary"]["suppressed"]) == ([], 1)


def test_every_dead_key_of_a_volume_moves_with_its_size(project):
    group = 'disk_size = 200\nvolume_type = "io2"\niops = 5000\nkms_key_id = "alias/nodes"'
    assert project.write({"main.tf": module(group)}).check("--fix")["findings"] == []
    volume = project.show()["groups"][0]["data_volume"]
    got = [volume[name] for name in ("size_gib", "type", "iops", "kms_key")]
    assert got == [200, "io2", 5000, "alias/nodes"]


@pytest.mark.parametrize("version", ["20.37.2", "21.3.0"])
@pytest.mark.parametrize("key", ["device", "devicename", "DeviceName"])
def test_a_misspelt_device_name_is_one_finding(project, key, version):
    mapping = f'{{ {key} = "/dev/xvda", ebs = {{ volume_size = 90, encrypted = true }} }}'
    group = f'ami_type = "AL2023_x86_64_STANDARD"\nblock_device_mappings = {{ a = {mapping} }}'
    quiet = ("--ignore", "cni-not-before-compute")
    (finding,) = project.write({"main.tf": module(group, version)}).check(*quiet)["findings"]
    assert "device_name" in finding["help"]
    assert project.check("--fix", *quiet)["findings"] == []
    assert project.show()["groups"][0]["data_volume"]["size_gib"] == 90


def test_a_misspelling_in_one_mapping_excuses_no_other(project):
    group = """
        block_device_mappings = {
          a = { device = "/dev/xvdb", ebs = { volume_size = 90 } }
          b = { ebs = { volume_size = 50 } }
        }"""
    report = project.write({"main.tf": module(group)}).check("--select=root-device-name-mismatch")
    assert [one["line"] for one in report["findings"]] == [9]


def test_a_device_name_is_not_corrected_if_that_shrinks_the_volume(project):
    mapping = '{ device = "/dev/xvda", ebs = { volume_size = 8, encrypted = true } }'
    text = module(f"block_device_mappings = {{ a = {mapping} }}")
    (finding,) = project.write({"main.tf": text}).check("--fix")["findings"]
    assert project.read("main.tf") == text
    assert "shrink" in finding["fix"]["held_back"]
