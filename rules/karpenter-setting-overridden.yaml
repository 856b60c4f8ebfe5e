severity: error
summary: Karpenter overwrites or drops a Bottlerocket setting in userData.
reason: >-
  Karpenter rebuilds settings.kubernetes. It writes the cluster details, max-pods and taints itself,
  and spec.kubelet wins over the rest. A key that it does not know is dropped, which is a warning,
  as newer releases know more.
remedy: >-
  Use spec.kubelet and the NodePool's own fields.
exemptions: >-
  The Custom family; other tables; labels, which are merged.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/8126
  - https://github.com/aws/karpenter-provider-aws/issues/2890
language: yaml
bad: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: bottlerocket@1.50.0
    userData: |
      [settings.kubernetes]
      max-pods = 110
good: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: bottlerocket@1.50.0
    kubelet:
      maxPods: 110
