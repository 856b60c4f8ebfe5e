"""What `diff` says a change costs, and how it says one edit once."""

import pytest
from support import commit, module, report, warnings
from test_plans import GROUP, change, write

NEW_TAG = ('team = "old"', 'team = "new"')
BUDGET = """apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: api}
spec:
  maxUnavailable: %s
  selector: {matchLabels: {app: api}}
---
"""
DEPLOYMENT = """apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  replicas: 3
  template:
    metadata: {labels: {app: api}, annotations: {%s}}
    spec: {%s}
"""
KARPENTER = """apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec: {role: node, amiSelectorTerms: [{alias: al2023@v20250101}]}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: batch}
spec:
  disruption: {%s}
  template:
    spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}, %s}
"""
NEW_IMAGE = ("v20250101", "v20250202")


def sized(body="", least=10, most=40):
    return f'min_size = {least}\nmax_size = {most}\ntags = {{ team = "old" }}\n{body}'


def rollout(found):
    (rolled,) = (change for change in found["changes"] if change["effect"] == "roll")
    return rolled["rollout"]


def pace(found):
    return [rollout(found)[name] for name in ("at_a_time", "batches", "timeout_minutes")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (sized(), [[3, 13], [4, 4], 60]),
        (sized(least=0, most=2), [[0, 1], [0, 2], 60]),
        (sized(least=400, most=400), [[100, 100], [4, 4], 60]),
        (sized("update_config = { max_unavailable = 15 }"), [[10, 15], [1, 3], 60]),
        (sized("update_config = { max_unavailable = data.x.y.z }"), [None, None, 60]),
        (sized('timeouts = { update = "1h30m" }'), [[3, 13], [4, 4], 90]),
        (sized("timeouts = { update = data.x.y.z }"), [[3, 13], [4, 4], None]),
        (sized(most="data.x.y.z"), [None, None, 60]),
    ],
)
def test_the_pace_of_a_managed_group(edit, body, expected):
    assert pace(edit(module(body), NEW_TAG)) == expected


def test_a_group_with_no_update_config_rolls_one_node_at_a_time(edit):
    assert pace(edit(module(sized(), "18.31.2"), NEW_TAG)) == [[1, 1], [10, 40], 60]


def test_a_roll_goes_by_the_old_update_config_and_the_new_timeout(edit):
    code = module(sized('update_config = { max_unavailable = 1 }\ntimeouts = { update = "1h" }'))
    found = edit(code, NEW_TAG, ("unavailable = 1", "unavailable = 9"), ("1h", "2h"))
    assert pace(found) == [[1, 1], [10, 40], 120]


def test_an_instance_refresh_has_a_pace_and_no_timeout(edit):
    own = "self_managed_node_groups = { own = {\n" + sized('instance_type = "m6i.large"') + "\n} }"
    found = edit(module("", arguments=own), ("m6i.large", "m7i.large"))
    assert pace(found) == [[3, 13], [4, 4], None]


@pytest.mark.parametrize(
    ("least", "most", "expected"),
    [(80, 150, "roll ends, as"), (10, 60, "at the group's maximum size"), (10, 59, None)],
)
def test_a_timeout_that_the_waits_alone_use_up(edit, least, most, expected):
    found = edit(module(sized("update_config = { max_unavailable = 1 }", least, most)), NEW_TAG)
    assert expected in warnings(found) if expected else not warnings(found)


@pytest.mark.parametrize(
    ("group", "allowed", "pod", "is_blocked"),
    [
        ("", "0", "", True),
        ("", "1", "", False),
        ("force_update_version = true", "0", "", False),
        ('labels = { role = "web" }', "0", "nodeSelector: {role: web}", True),
        ('labels = { role = "web" }', "0", "nodeSelector: {role: db}", False),
        ("", "0", "nodeSelector: {karpenter.sh/nodepool: batch}", False),
        ('taints = { a = { key = "gpu", effect = "NO_SCHEDULE" } }', "0", "", False),
        (
            'taints = { a = { key = "gpu", effect = "NO_SCHEDULE" } }',
            "0",
            "tolerations: [{key: gpu}]",
            True,
        ),
    ],
)
def test_a_budget_blocks_the_groups_that_its_pods_may_run_on(edit, group, allowed, pod, is_blocked):
    files = {"main.tf": module(sized(group)), "app.yaml": BUDGET % allowed + DEPLOYMENT % ("", pod)}
    blockers = rollout(edit(files, NEW_TAG))["blockers"]
    assert [(b["path"], b["line"]) for b in blockers] == [("app.yaml", 5)] * is_blocked


@pytest.mark.parametrize(
    ("budgets", "at_a_time", "percent", "blockers"),
    [
        ("", None, 10, 0),
        ("budgets: [{nodes: '5'}, {nodes: '2'}]", [2, 2], None, 0),
        ("budgets: [{nodes: '0'}]", [0, 0], None, 1),
        ("budgets: [{nodes: '0', reasons: [Empty]}, {nodes: 20%}]", None, 20, 0),
        (
            "budgets: [{nodes: '3'}, {nodes: '0', schedule: '@daily', duration: 8h}]",
            [3, 3],
            None,
            1,
        ),
    ],
)
def test_a_class_rolls_by_the_budgets_of_its_pools(edit, budgets, at_a_time, percent, blockers):
    found = rollout(edit({"nodes.yaml": KARPENTER % (budgets, "")}, NEW_IMAGE))
    assert (found["at_a_time"], found["percent_at_a_time"]) == (at_a_time, percent)
    assert len(found["blockers"]) == blockers


@pytest.mark.parametrize(("pool", "blockers"), [("", 1), ("terminationGracePeriod: 1h", 0)])
def test_do_not_disrupt_blocks_drift_unless_there_is_a_grace_period(edit, pool, blockers):
    app = DEPLOYMENT % ("karpenter.sh/do-not-disrupt: 'true'", "")
    found = edit({"nodes.yaml": KARPENTER % ("", pool), "app.yaml": app}, NEW_IMAGE)
    assert [blocker["path"] for blocker in rollout(found)["blockers"]] == ["app.yaml"] * blockers


@pytest.mark.parametrize(
    ("types", "size", "warning"),
    [
        ('"t3.small"', {"vcpu": 2, "memory_gib": 2}, "2 vCPU in place of 4, and 2 GiB"),
        ('"m6i.4xlarge", "c6i.xlarge"', {"vcpu": 4, "memory_gib": 8}, "has 8 GiB of memory"),
        ('"m7i.xlarge"', {"vcpu": 4, "memory_gib": 16}, None),
        ('"t3.small", data.x.y.z', None, None),
    ],
)
def test_the_size_of_the_smallest_type(edit, types, size, warning):
    found = edit(module('instance_types = ["m6i.xlarge"]'), ('"m6i.xlarge"', types))
    before = {"vcpu": 4, "memory_gib": 16}
    assert found["changes"][0]["node_size"] == {"before": before, "after": size}
    assert warning in warnings(found) if warning else "smallest" not in warnings(found)


def test_a_plan_has_a_pace_and_does_not_know_the_blockers(project):
    old = GROUP | {
        "version": "1.33",
        "instance_types": ["m6i.large"],
        "scaling_config": [{"min_size": 4, "max_size": 9}],
        "update_config": [{"max_unavailable": 2, "max_unavailable_percentage": 0}],
    }
    write(project, change("aws_eks_node_group.web", old, old | {"version": "1.34"}))
    found = report(project, "--plan", "plan.json")
    assert (pace(found), rollout(found)["blockers"]) == ([[2, 2], [2, 5], 60], None)
    assert found["changes"][0]["node_size"]["after"] == {"vcpu": 2, "memory_gib": 8}


@pytest.mark.parametrize(("least", "is_refused"), [(10, False), (12, False), (13, True)])
def test_only_a_higher_minimum_needs_a_scale_up_first(edit, least, is_refused):
    code = module("min_size = 12\nmax_size = 20\ndesired_size = 5")
    assert bool(warnings(edit(code, ("= 12", f"= {least}"), ("= 20", "= 30")))) == is_refused


def test_a_created_group_shows_its_system_types_and_size(project):
    commit(project, {"README.md": ""})
    body = sized('ami_type = "BOTTLEROCKET_x86_64"\ninstance_types = ["m6i.large"]')
    project.write({"main.tf": module(body)})
    assert "Bottlerocket; m6i.large; 10 to 40 nodes" in project.run("diff").stdout


def test_a_class_does_not_erase_the_count_of_the_other_nodes(project, edit):
    edit({"main.tf": module(sized()), "nodes.yaml": KARPENTER % ("", "")}, NEW_TAG, NEW_IMAGE)
    assert "(10 to 40 nodes, besides those of 1 group of unknown" in project.run("diff").stdout


@pytest.mark.parametrize("format", ["text", "markdown", "github"])
def test_an_edit_is_said_once_for_all_environments_and_roots(project, edit, format):
    code = module('instance_types = ["m6i.large"]\nmax_size = var.size') + 'variable "size" {}\n'
    files = {f"live/{root}/main.tf": code for root in "ab"}
    files |= {f"live/{r}/envs/e{n}.tfvars": f"size = {n + 3}\n" for r in "ab" for n in range(6)}
    assert len(edit(files, ("m6i", "m7i"))["changes"]) == 12
    output = project.run("diff", "--format", format).stdout
    assert (output.count("m7i.large"), output.count("EKS cannot change it")) == (1, 1)
    assert "2 roots in live: a, b" in output


def test_the_worst_comes_first_with_its_root_once_and_paths_from_there(project, edit):
    files = {"a/main.tf": module("max_size = 5"), "b/main.tf": module(sized())}
    edit(files, NEW_TAG, ("= 5", "= 6"))
    lines = project.run("diff").stdout.splitlines()
    assert [line for line in lines if line in ("a", "b")] == ["b", "a"]
    assert not any("/main.tf" in line for line in lines)


def test_karpenter_objects_go_by_their_names(project, edit):
    body = (KARPENTER % ("", "")).partition("---")[0]
    edit(f'resource "kubectl_manifest" "this" {{\nyaml_body = <<E\n{body}E\n}}\n', NEW_IMAGE)
    assert "roll  default (EC2NodeClass)" in project.run("diff").stdout


def test_markdown_folds_the_mildest_changes(project, edit):
    files = {f"r{n}/main.tf": module(f"max_size = {n + 3} + 1") for n in range(14)}
    edit(files | {"z/main.tf": module(sized())}, NEW_TAG, ("+ 1", "+ 2"))
    shown, _, folded = project.run("diff", "--format", "markdown").stdout.partition("<details>")
    assert "**roll**" in shown and "**roll**" not in folded
    assert (shown.count("**in-place**"), folded.count("**in-place**")) == (9, 5)
