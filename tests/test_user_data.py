"""What `show` makes of user data on each system, and inputs that once broke the readers."""

import json

import pytest
from support import module

NODE_CONFIG = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n"
MIME = 'MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n'
CALL = "/etc/eks/bootstrap.sh main --kubelet-extra-args "
RENDERED = 'templatefile("node.txt", { open = var.open })'
TYPES = {
    "al2": "AL2_x86_64",
    "al2023": "AL2023_x86_64_STANDARD",
    "bottlerocket": "BOTTLEROCKET_x86_64",
}


def group(os, user_data):
    """A 100 GiB node whose user data is exactly this text. `${open}` in it is unknown."""
    device = "/dev/xvdb" if os == "bottlerocket" else "/dev/xvda"
    main = f"""
        variable "open" {{}}
        resource "aws_launch_template" "main" {{
          image_id  = "ami-1"
          user_data = base64encode({RENDERED})
          block_device_mappings {{
            device_name = "{device}"
            ebs {{ volume_size = 100 }}
          }}
        }}
        resource "aws_eks_node_group" "main" {{
          ami_type = "{TYPES[os]}"
          launch_template {{ id = aws_launch_template.main.id }}
        }}
    """
    return {"main.tf": main, "node.txt": user_data}


def summary(shown):
    points = [shown[name] for name in ("image_gc_high", "image_gc_low", "eviction")]
    return (
        *(point and (point["percent"], point["gib"]) for point in points),
        shown["max_pods"],
        shown["pod_storage_gib"],
    )


@pytest.mark.parametrize(
    ("os", "eviction"), [("al2", (90, 18)), ("al2023", (90, 18)), ("bottlerocket", (85, 17))]
)
def test_stock_thresholds(os, eviction, project):
    [shown] = project.write({"main.tf": module(f'ami_type = "{TYPES[os]}"')}).show()["groups"]
    assert summary(shown) == ((85, 17), (80, 16), eviction, 17, 17)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("os", "user_data"),
    [
        (
            "al2",
            f"#!/bin/bash\nPODS=58\n{CALL}\\\n"
            '"--max-pods=$PODS --image-gc-high-threshold=70 --image-gc-low-threshold 50 \\\n'
            '--eviction-hard=nodefs.available<20Gi"\n',
        ),
        (
            "al2023",
            f"{MIME}--B\nContent-Type: application/node.eks.aws\n\n{NODE_CONFIG}"
            "    flags: [--max-pods=58]\n    config:\n      maxPods: 110\n"
            "      imageGCHighThresholdPercent: 70\n      imageGCLowThresholdPercent: 50\n"
            "      evictionHard: {nodefs.available: 20%}\n--B--\n",
        ),
        (
            "bottlerocket",
            "[settings.kubernetes]\nmax-pods = 58\nimage-gc-high-threshold-percent = 70\n"
            'image-gc-low-threshold-percent = "50"\n'
            'eviction-hard = { "nodefs.available" = "20%" }\n',
        ),
    ],
    ids=TYPES,
)
def test_own_thresholds(os, user_data, line_end, project):
    [shown] = project.write(group(os, user_data.replace("\n", line_end))).show()["groups"]
    assert summary(shown) == ((70, 70), (50, 50), (80, 80), 58, 79)


def test_unknown_lines_leave_only_the_defaults_unknown(project):
    user_data = "[settings.kubernetes]\nmax-pods = 58\n${open}\n"
    [shown] = project.write(group("bottlerocket", user_data)).show()["groups"]
    assert summary(shown)[:4] == (None, None, None, 58)


def test_no_disk_eviction_keeps_nothing_free(project):
    user_data = '[settings.kubernetes.eviction-hard]\n"memory.available" = "1Gi"\n'
    [shown] = project.write(group("bottlerocket", user_data)).show()["groups"]
    assert summary(shown)[2:] == (None, None, 99)


NESTED = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(1200))
AWKWARD = {
    "a key of many parts": ("bottlerocket", "[settings]\n" + "a." * 30_000 + "a = 1"),
    "a key of many words": ("bottlerocket", "[settings]\n" + "a " * 30_000 + "= 1"),
    "quotes that never close": ("bottlerocket", "[settings]\n" + '\\"' * 30_000),
    "archives inside archives": ("al2", NESTED),
    "a variable that doubles": ("al2", "#!/bin/sh\nA=aa\n" + "A=$A$A\n" * 100 + CALL + "$A"),
}


@pytest.mark.parametrize(("os", "user_data"), AWKWARD.values(), ids=AWKWARD)
def test_awkward_text_is_survived(os, user_data, project):
    report = project.write(group(os, user_data)).show()
    assert report["errors"] == []
    assert report["groups"][0]["max_pods"] is None


def test_half_a_character_in_an_archive(project):
    text = json.dumps(f"{MIME}--B\n\n\ud800\n--B--\n")
    files = group("al2", "")
    files["main.tf"] = files["main.tf"].replace(RENDERED, f"jsondecode({json.dumps(text)})")
    assert project.write(files).check()["errors"] == []


def test_text_far_over_the_limit_of_ec2_is_reported_unread(project):
    report = project.write(group("al2", "#!/bin/sh\n" + "echo hello\n" * 10_000)).check()
    [finding] = [one for one in report["findings"] if one["rule"] == "user-data-invalid"]
    assert "107 KB, and EC2 accepts at most 16 KB" in finding["message"]
