severity: warning
summary: A node pool does not declare the taint that Cilium puts on new nodes.
reason: >-
  Cilium's operator taints a node until its agent runs there. Karpenter does not know that the taint
  will go, and launches more nodes for the same pods. Listed under taints, it is taken to stay, and
  no node is launched for an ordinary pod.
remedy: >-
  Add node.cilium.io/agent-not-ready to the pool's startupTaints.
exemptions: >-
  Cilium's tainting is off, or its key is another; its agent runs only on some nodes; Cilium before
  1.14; a pool that an overlay patches.
references:
  - https://karpenter.sh/docs/concepts/nodepools/#cilium-startup-taint
bad: |
  resource "helm_release" "cilium" {
    name  = "cilium"
    chart = "cilium"
  }

  resource "kubectl_manifest" "pool" {
    yaml_body = <<-EOT
      apiVersion: karpenter.sh/v1
      kind: NodePool
      metadata: {name: main}
      spec:
        template:
          spec:
            nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
            requirements: []
    EOT
  }
good: |
  resource "helm_release" "cilium" {
    name  = "cilium"
    chart = "cilium"
  }

  resource "kubectl_manifest" "pool" {
    yaml_body = <<-EOT
      apiVersion: karpenter.sh/v1
      kind: NodePool
      metadata: {name: main}
      spec:
        template:
          spec:
            nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: main}
            requirements: []
            startupTaints:
              - {key: node.cilium.io/agent-not-ready, value: "true", effect: NoExecute}
    EOT
  }
