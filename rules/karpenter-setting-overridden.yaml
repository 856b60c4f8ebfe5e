severity: error
summary: Karpenter overwrites or drops a setting in userData.
reason: >-
  On Bottlerocket, Karpenter rebuilds settings.kubernetes. It writes the cluster details, max-pods
  and taints itself, and spec.kubelet overrides the other settings. On AL2023 it appends its own
  NodeConfig, which overrides maxPods, registerWithTaints and everything in spec.kubelet.


  Cluster details, and a value that spec.kubelet repeats, are notes. These are warnings, because
  they depend on Karpenter's release or on the cluster: a key that Karpenter does not know, soft
  eviction that is set in both places, and the cluster DNS address, which Karpenter sets on both
  systems whenever it finds kube-dns.
remedy: >-
  Use spec.kubelet and the NodePool's own fields.
exemptions: >-
  The Custom family; Bottlerocket tables other than settings.kubernetes; labels, which are merged.
  On AL2023: kubelet flags, maps in which at least one of your keys takes effect, and v1beta1
  classes.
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
