import pytest
from support import module

RULE = "disk-size-ignored"
COMMENT = f"# eksnglint: ignore[{RULE}] sized elsewhere"
FAULTY = module("disk_size = 100")


def rules(project, *arguments):
    return [
        f["rule"]
        for f in project.check("--ignore", "unencrypted-data-volume", *arguments)["findings"]
    ]


def above(text, anchor, comment=COMMENT):
    lines = text.splitlines()
    at = next(index for index, line in enumerate(lines) if anchor in line)
    return "\n".join([*lines[:at], comment, *lines[at:]]) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        module(f"disk_size = 100 {COMMENT}"),
        module(f"disk_size = 100 // eksnglint:ignore[ {RULE} ]"),
        module(f"/* eksnglint: ignore[{RULE}] */\ndisk_size = 100"),
        module(f"{COMMENT}\n# and more words\n\ndisk_size = 100"),
        module(f"/* eksnglint: ignore[{RULE}]\n   sized elsewhere */\ndisk_size = 100"),
        above(FAULTY, "main = {"),
        above(FAULTY, 'module "eks"'),
        FAULTY + f"# eksnglint: ignore-file[{RULE}]\n",
        FAULTY + "# eksnglint: ignore-file\n",
        above(FAULTY, "disk_size").replace("\n", "\r\n"),
    ],
)
def test_a_comment_hides_the_finding_and_is_counted(project, text):
    assert rules(project.write({"main.tf": text})) == []
    assert "suppressed by comments" in project.run().stdout


@pytest.mark.parametrize(
    "group",
    [
        f"max_size = 4 {COMMENT}\ndisk_size = 100",
        f"{COMMENT}\nmax_size = 4\ndisk_size = 100",
        f"disk_size = 100\n{COMMENT}",
    ],
)
def test_a_comment_on_a_neighbour_is_stale(project, group):
    assert sorted(rules(project.write({"main.tf": module(group)}))) == [RULE, "unused-suppression"]


def test_a_comment_on_one_group_leaves_the_others_in_a_shared_finding(project):
    text = module("").replace("    main = {", f"    other = {{}}\n    {COMMENT}\n    main = {{")
    project.write(
        {"main.tf": text[:-2] + "  eks_managed_node_group_defaults = { disk_size = 100 }\n}\n"}
    )
    (finding,) = project.check("--select", RULE)["findings"]
    assert [group["key"] for group in finding["groups"]] == ["other"]


LAYERS = {
    "terraform.tfvars": "sizes = {\n  a = 80\n  b = 90\n}\n",
    "main.tf": 'variable "sizes" {}\nmodule "each" {\n  source = "./wrapper"\n'
    "  for_each = var.sizes\n  size = each.value\n}\n",
    "wrapper/main.tf": 'variable "size" {}\n' + module("disk_size = var.size"),
}


@pytest.mark.parametrize(
    ("name", "anchor"),
    [("terraform.tfvars", "sizes"), ("main.tf", 'module "each"'), ("main.tf", "each.value"),
     ("main.tf", 'variable "sizes"'),
     ("wrapper/main.tf", "disk_size"), ("wrapper/main.tf", 'module "eks"')],
)  # fmt: skip
def test_it_counts_anywhere_on_the_way_through_for_each_and_wrappers(project, name, anchor):
    assert rules(project.write(LAYERS)) == [RULE, RULE]
    assert rules(project.write({name: above(LAYERS[name], anchor)})) == []


@pytest.mark.parametrize("anchor", ["maxPods", "[settings.kubernetes]", "bootstrap_extra_args"])
def test_in_an_embedded_document(project, anchor):
    text = module(
        'ami_type = "BOTTLEROCKET_x86_64"\nbootstrap_extra_args = <<-TOML\n  '
        "[settings.kubernetes]\n  maxPods = 110\nTOML"
    )
    comment = "        # eksnglint: ignore[bottlerocket-unknown-setting]"
    assert rules(project.write({"main.tf": text})) == ["bottlerocket-unknown-setting"]
    assert rules(project.write({"main.tf": above(text, anchor, comment)})) == []


@pytest.mark.parametrize(
    "anchor", ["apiVersion", "blockDeviceMappings", "deviceName", "volumeSize"]
)
def test_in_yaml(project, anchor):
    text = (
        "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nspec:\n"
        "  amiSelectorTerms: [{alias: bottlerocket@1.50.0}]\n  blockDeviceMappings:\n"
        "  - deviceName: /dev/xvda\n    ebs: {volumeSize: 80Gi}\n"
    )
    comment = "# eksnglint: ignore[bottlerocket-wrong-volume]"
    assert rules(project.write({"class.yaml": text})) == ["bottlerocket-wrong-volume"]
    assert rules(project.write({"class.yaml": above(text, anchor, comment)})) == []


def test_a_comment_in_a_shared_module_is_stale_only_if_no_root_needs_it(project):
    def root(size):
        return f'module "a" {{\n  source = "../wrapper"\n  size = {size}\n}}\n'

    wrapper = above(LAYERS["wrapper/main.tf"], "disk_size")
    project.write(
        {"a/main.tf": root(80), "b/main.tf": root("null"), "wrapper/main.tf": wrapper}
    ).git("init")
    assert rules(project) == rules(project, "b") == rules(project, "b/main.tf") == []
    assert rules(project.write({"a/main.tf": root("null")})) == ["unused-suppression"]
