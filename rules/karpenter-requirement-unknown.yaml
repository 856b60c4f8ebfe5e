severity: warning
summary: A NodePool requirement has a misspelt key, or cannot be met.
reason: >-
  Karpenter treats an unknown key as a custom label, so it does not restrict the instance types. In
  Karpenter's own label domains, the API server rejects an unknown key. A NodePool launches no node
  if its requirements contradict each other, or use a wrong value such as x86_64 for amd64. An
  instance family listed as a category, or a type listed as a family, matches nothing.
remedy: >-
  Use the label that Karpenter knows, or loosen a requirement.
exemptions: >-
  Labels in your own domain; instance families newer than eksnglint's data.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/2191
language: yaml
bad: |
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: work}
  spec:
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}
        requirements:
          - {key: node.kubernetes.io/instance-family, operator: In, values: [m6i]}
good: |
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: work}
  spec:
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}
        requirements:
          - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6i]}
