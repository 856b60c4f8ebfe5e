"""Which YAML is read, which is listed as unchecked, and which is passed over."""

import json

import pytest
import yaml

RULE = "bottlerocket-wrong-volume"
HEAD = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: work}
spec:
  amiSelectorTerms: [{alias: bottlerocket@1.50.0}]
"""
WRONG = HEAD + "  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}]\n"
DEPLOYMENT = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n"
BOMB = "x0: &a0 [a, a]\n" + "".join(
    f"x{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30)
)


@pytest.mark.parametrize(
    "size", ["${SIZE}", "${SIZE:-100Gi}", "${N}Gi", "$SIZE", "<size>", "{{ size }}"]
)
def test_a_placeholder_is_unknown(project, size):
    project.write({"a.yaml": WRONG.replace("100Gi", size)})
    assert project.places(RULE) == []
    assert project.show()["groups"][0]["volumes"][0]["size_gib"] is None


def test_a_placeholder_hides_nothing_else(project):
    assert project.write({"a.yaml": WRONG + "  role: ${ROLE}\n"}).places(RULE) == ["a.yaml:6"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.yaml", WRONG + "  role: {{ .Values.role }}\n"),
        ("a.yaml", WRONG + "  {{- if $big }}\n  role: big\n  {{- end }}\n"),
        ("templates/a.yaml", "{{- if .Values.enabled }}\n---\n" + WRONG + "---\n{{- end }}\n"),
    ],
)
def test_a_helm_template_is_unchecked(project, name, text):
    report = project.write({name: text}).check()
    assert (report["findings"], report["errors"]) == ([], [])
    (notice,) = report["unchecked"]
    assert "eksnglint check -" in notice["message"]


def test_rendered_output_is_read_despite_the_templates_that_it_carries(project):
    alerts = "kind: ConfigMap\ndata:\n  a: '{{- if .Values.x }}{% if y %}'\n---\n"
    vault = '  annotations:\n    vault: |\n      {{- with secret "a" }}\n      {{- end }}\n---\n'
    stream = alerts + DEPLOYMENT + vault + WRONG
    result = project.run("check", "--format", "json", "--select", RULE, "-", input=stream)
    report = json.loads(result.stdout)
    assert [finding["line"] for finding in report["findings"]] == [19]
    assert (result.exit_code, report["unchecked"]) == (1, [])


@pytest.mark.parametrize(
    "text",
    [
        "a: [unclosed\n\tb: {",
        b"\xff\xfe\x00",
        BOMB,
        "apiVersion: v1\nkind: ConfigMap\ndata:\n  a: |\n    apiVersion: "
        "karpenter.sh/v1\n    kind: NodePool\n b: [",
        "pools:\n  - ref:\n      apiVersion: karpenter.k8s.aws/v1\n      kind: "
        "EC2NodeClass\nname: {{ .Values.name }}",
        "kind: Deployment\nimage: [cluster-autoscaler",
    ],
    ids=["broken", "binary", "alias bomb", "embedded", "a reference", "chart values"],
)  # fmt: skip
def test_unrelated_yaml_is_passed_over(project, text):
    report = project.write({"a.yaml": WRONG, "other.yaml": text}).check("--select", RULE)
    assert (len(report["findings"]), report["unchecked"], report["errors"]) == (1, [], [])


def test_a_broken_class_is_an_error_and_its_neighbour_is_still_read(project):
    report = project.write({"a.yaml": HEAD + "  role: a: b\n---\n" + WRONG}).check("--select", RULE)
    assert [error["line"] for error in report["errors"]] == [6]
    assert [finding["line"] for finding in report["findings"]] == [13]


def test_a_broken_workload_is_only_unchecked(project):
    budget = "apiVersion: policy/v1\nkind: PodDisruptionBudget\nspec: a: b\n"
    report = project.write({"a.yaml": HEAD, "budget.yaml": budget}).check()
    assert ([notice["path"] for notice in report["unchecked"]], report["errors"]) == (
        ["budget.yaml"],
        [],
    )


def test_an_alias_bomb_in_a_class_is_refused(project):
    (error,) = project.write({"a.yaml": HEAD + BOMB}).check()["errors"]
    assert "alias expansion" in error["message"]


def test_anchors_and_merge_keys(project):
    mappings = """\
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs: &disk {volumeSize: 4Gi, encrypted: true}
    - deviceName: /dev/xvdb
      ebs: {volumeSize: 90Gi, <<: *disk}
"""
    (group,) = project.write({"a.yaml": HEAD + mappings}).show()["groups"]
    assert [(v["size_gib"], v["encrypted"]) for v in group["volumes"]] == [(4, True), (90, True)]


@pytest.mark.parametrize(
    "before", ["", "\ufeff", "# größe 日本語 🚀\n", "# é\r\nkind: Other\n---\n"]
)
def test_places_count_characters(project, before):
    line = "  blockDeviceMappings: [{ü: 🚀日本, deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}]\n"
    project.write({"a.yaml": before + HEAD + "  role: ${RÔLE}\n" + line})
    (finding,) = project.check("--select", RULE)["findings"]
    assert finding["line"] == before.count("\n") + 7
    assert finding["column"] == line.index("deviceName") + 1


def test_lists_and_json(project):
    spec = {"amiSelectorTerms": [{"alias": "al2023@v20260101"}]}
    one = {"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "spec": spec}
    listed = "apiVersion: v1\nkind: List\nitems:\n  - " + HEAD.replace("\n", "\n    ")
    project.write({"a.yaml": json.dumps(one), "b.yaml": listed})
    assert [group["os"] for group in project.show()["groups"]] == ["al2023", "bottlerocket"]


def test_only_the_file_that_a_kustomization_names_is_a_patch(project):
    listing = "resources: [base]\npatches:\n  - path: class.yaml\n"
    project.write({"kustomization.yaml": listing, "class.yaml": WRONG, "other/class.yaml": WRONG})
    assert project.places(RULE) == ["other/class.yaml:6"]
    assert [notice["path"] for notice in project.check()["unchecked"]] == ["kustomization.yaml"]


def test_an_autoscaler_reaches_only_its_own_cluster(project):
    cluster = """\
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
managedNodeGroups:
  - {name: main, maxSize: 9, instanceTypes: [m6i.large, m6i.4xlarge]}
"""
    pod = "spec: {template: {spec: {containers: [{image: cluster-autoscaler}]}}}\n"
    files = {"dev/eks.yaml": cluster, "prod/eks.yaml": cluster, "prod/ca.yaml": DEPLOYMENT + pod}
    assert project.write(files).places("mixed-instance-sizes") == ["prod/eks.yaml:4"]


def test_a_placeholder_line_inside_user_data_hides_nothing_around_it(project):
    project.write({"a.yaml": HEAD + "  userData: |\n    [settings]\n    ${EXTRA}\n"})
    assert "block_devices" not in project.show()["groups"][0]["unknown"]


POOL = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: work}
spec: {template: {spec: {nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}}}}
"""
CLUSTER = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nnodeGroups: [{name: a}]\n"
PADDING = "# " + "x" * 5_000_000 + "\n"


def written_by(resource, text):
    return f'resource "{resource}" "a" {{\n  content = <<EOF\n{text}EOF\n}}\n'


UNREAD = {
    "kind misspelt": ("a.yaml", HEAD.replace("EC2NodeClass", "Ec2NodeClass"), "kind: EC2NodeClass"),
    "pool misspelt": ("a.yaml", POOL.replace("NodePool", "Nodepool"), "kind: NodePool"),
    "kind's key misspelt": ("a.yaml", HEAD.replace("kind", "Kind"), "has no kind"),
    "group misspelt": ("a.yaml", HEAD.replace("karpenter", "kapenter"), "karpenter.k8s.aws/v1"),
    "other group": ("a.yaml", POOL.replace(".sh/", ".k8s.aws/"), "apiVersion: karpenter.sh/v1"),
    "kind unknown": ("a.yaml", HEAD.replace("EC2NodeClass", "${KIND}"), "kind of this object"),
    "no apiVersion": ("a.yaml", HEAD.replace("apiVersion", "apiversion"), "has no apiVersion"),
    "spec misspelt": ("a.yaml", POOL.replace("\nspec", "\nspecs"), "write spec"),
    "eksctl misspelt": ("a.yaml", CLUSTER.replace("eksctl", "eksclt"), "eksctl.io/v1alpha5"),
    "list misspelt": ("a.yaml", CLUSTER.replace("Groups", "Group"), "write nodeGroups"),
    "list is a map": ("a.yaml", CLUSTER.replace("[{name: a}]", "{name: a}"), "is not a list"),
    "list unknown": ("a.yaml", CLUSTER.replace("[{name: a}]", "${GROUPS}"), "are unknown"),
    "invalid at kind": ("a.yaml", HEAD.replace("kind", "  kind"), "invalid YAML"),
    "no separator": ("a.yaml", HEAD + DEPLOYMENT, "put `---`"),
    "key twice": ("a.yaml", HEAD + "  role: a\n  role: b\n", "role is set twice"),
    "too long": ("a.yaml", HEAD + PADDING, "smaller file"),
    "past the limit": ("a.yaml", PADDING + HEAD, "smaller file"),
    "loop": ("a.yaml.tpl", CLUSTER + "%{ for a in b }\n%{ endfor }\n", "pipe the rendered YAML"),
    "script": ("up.sh", f"eksctl create cluster -f - <<EOF\n{CLUSTER}EOF\n", "an eksctl file"),
    "flags": ("up.sh", "eksctl create cluster \\\n  --nodes 3\n", "--dry-run"),
    "heredoc": ("main.tf", written_by("local_file", CLUSTER), "an eksctl file"),
    "class heredoc": ("main.tf", written_by("local_file", HEAD), "a Karpenter object"),
    "wrapped": (
        "a.yaml",
        "kind: Object\nspec:\n  " + HEAD.replace("\n", "\n  "),
        "nested in another",
    ),
    "settings": ("a.yaml", "classes:\n  - amiSelectorTerms: []\n", "helm template"),
    "unknown body": (
        "main.tf",
        'resource "kubectl_manifest" "node_pool" { yaml_body = data.http.pool.body }',
        "yaml_body is unknown",
    ),
}


@pytest.mark.parametrize("case", UNREAD)
@pytest.mark.parametrize("is_named", [False, True])
def test_what_cannot_be_read_gets_one_notice(project, case, is_named):
    name, text, words = UNREAD[case]
    report = project.write({name: text}).check(*[name] * is_named)
    (notice,) = report["unchecked"] + report["errors"]
    assert notice["path"] == name
    assert words in notice["message"]


NO_NODES = {
    "chart": ("templates/a.yaml", DEPLOYMENT + '  labels: {{- include "labels" . }}\n'),
    "long": ("a.yaml", PADDING + "a: b\n"),
    "other pool": ("a.yaml", "apiVersion: hypershift.openshift.io/v1\nkind: NodePool\nspec: {}\n"),
    "other config": ("a.yaml", "apiVersion: k0s.k0sproject.io/v1beta1\nkind: ClusterConfig\n"),
    "claim": ("a.yaml", POOL.replace("NodePool", "NodeClaim")),
    "ingress": ("a.yaml", "apiVersion: eks.amazonaws.com/v1\nkind: IngressClassParams\nspec: {}"),
    "commented out": ("a.yaml", "# " + HEAD.replace("\n", "\n# ")),
    "script": ("up.sh", "eksctl create cluster \\\n  -f cluster.yaml\n"),
    "package": ("package.json", '{"kind": "NodePool"}'),
}


@pytest.mark.parametrize("case", NO_NODES)
def test_what_declares_no_nodes_gets_no_notice(project, case):
    name, text = NO_NODES[case]
    report = project.write({name: text}).check(name)
    assert (report["findings"], report["unchecked"], report["errors"]) == ([], [], [])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffkind: EC2NodeClass\n" + WRONG.replace("kind: EC2NodeClass\n", ""),
        WRONG.replace("kind: EC2", "kind:\n  EC2"),
        WRONG.replace("kind: EC2", "kind: !!str EC2"),
    ],
)
def test_a_kind_is_found_however_it_is_written(project, text):
    assert len(project.write({"a.yaml": text}).places(RULE)) == 1


def test_eksctl_ignores_a_list_that_is_in_another_case(project):
    shown = project.write({"a.yaml": CLUSTER.replace("nodeGroups", "nodegroups")}).show()
    assert shown["groups"] == []
    assert "write nodeGroups" in shown["unchecked"][0]["message"]


@pytest.mark.parametrize(
    ("text", "words"), [("", "is empty"), ('module "eks" {}', "is not Kubernetes YAML")]
)
def test_standard_input_that_is_not_kubernetes_yaml(project, text, words):
    report = json.loads(project.run("check", "--format", "json", "-", input=text).stdout)
    assert words in report["unchecked"][0]["message"]


def test_a_template_is_read_once_whether_or_not_it_is_rendered(project):
    project.write({"class.yaml.tpl": WRONG + "  role: ${role}\n"})
    assert project.places(RULE) == ["class.yaml.tpl:6"]
    body = 'templatefile("class.yaml.tpl", { role = "a" })'
    project.write({"main.tf": f'resource "kubectl_manifest" "a" {{ yaml_body = {body} }}'})
    assert [group["address"] for group in project.show()["groups"]] == ["kubectl_manifest.a"]


def test_json_is_read_when_named_and_stays_json_when_fixed(project):
    project.write({"a.json": json.dumps(yaml.safe_load(WRONG), indent="\t")})
    assert project.places(RULE) == []
    assert len(project.places(RULE, "a.json")) == 1
    project.run("check", "--fix", "a.json")
    mappings = json.loads(project.read("a.json"))["spec"]["blockDeviceMappings"]
    assert (mappings[0]["deviceName"], mappings[0]["ebs"]["encrypted"]) == ("/dev/xvdb", True)


@pytest.mark.parametrize(
    ("type", "argument"),
    [("file", 'content = file("a.yaml")'), ("path", 'pattern = "${path.module}/*.yaml"')],
)
def test_documents_that_a_data_source_splits_are_read_once(project, type, argument):
    terraform = f"""
data "kubectl_{type}_documents" "a" {{ {argument} }}
resource "kubectl_manifest" "karpenter" {{
  for_each  = data.kubectl_{type}_documents.a.manifests
  yaml_body = each.value
}}
"""
    shown = project.write({"main.tf": terraform, "a.yaml": HEAD + "---\n" + POOL}).show()
    assert [group["address"] for group in shown["groups"]] == ["EC2NodeClass/work"]
    assert shown["unchecked"] == []
