"""Short ways to write classes, overlays and charts."""

import re

ENCRYPTED = "unencrypted-data-volume"
CLASS = """\
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: work
spec:
  role: nodes
  amiSelectorTerms: [{alias: al2023@v20260101}]
  subnetSelectorTerms: [{tags: {tier: private}}]
  securityGroupSelectorTerms: [{tags: {tier: node}}]
  blockDeviceMappings:
    - deviceName: /dev/xvda
      ebs:
        volumeSize: 100Gi
        encrypted: true
"""
POOL = """\
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: work
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [m6i.large]}
"""
EBS = "/spec/blockDeviceMappings/0/ebs"
TEMPLATE = CLASS.replace("100Gi", "{{ .Values.size }}").replace("true", "{{ .Values.safe }}")


def base(node_class=CLASS):
    return {"base/kustomization.yaml": "resources: [class.yaml]\n", "base/class.yaml": node_class}


def overlay(text="", name="prod"):
    """Its first line of its own is line 2."""
    return {f"{name}/kustomization.yaml": f"resources: [../base]\n{text}\n"}


def setting(key, value, target="{kind: EC2NodeClass}"):
    """A patch of a key of `ebs`, whose operation is on its fourth line."""
    operation = f"- {{op: replace, path: {EBS}/{key}, value: {value}}}"
    return f"patches:\n- target: {target}\n  patch: |\n    {operation}\n"


def chart(template=TEMPLATE, values="size: 100Gi\nsafe: true\n"):
    return {
        "chart/Chart.yaml": "apiVersion: v2\nname: nodes\nversion: 1.0.0\n",
        "chart/templates/class.yaml": template,
        "chart/values.yaml": values,
    }


def sizes(project, *arguments):
    """Of the data volume, by environment."""
    groups = project.show(*arguments)["groups"]
    found = {group["environment"]: group["node_storage_gib"] for group in groups}
    assert len(found) == len(groups)
    return found


def notices(project, *arguments):
    report = project.check(*arguments)
    assert report["errors"] == []
    return {f"{each['path']}:{each['line']}": each["message"] for each in report["unchecked"]}


def edit(project, files):
    """Commits the files with the first half of each `«old¦new»`, then writes the second."""
    for half in (r"\1", r"\2"):
        pattern = re.compile("«(.*?)¦(.*?)»", re.S)
        project.write({name: pattern.sub(half, text) for name, text in files.items()})
        if half == r"\1":
            for command in (["init"], ["add", "."], ["commit", "-m", "applied"]):
                project.git(*command)
    return project
