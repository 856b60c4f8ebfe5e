severity: error
summary: amiFamily contradicts the image that the class selects.
reason: >-
  The node gets user data for another system, never joins, and is relaunched in a loop. A name
  pattern that spans systems or Kubernetes versions is a warning, as is a mismatch with an Ubuntu
  image.
remedy: >-
  Use an alias, or a full name that agrees with the family.
exemptions: >-
  The Custom family; selection by id or tag; Ubuntu with AL2; a wide pattern that tags or an owner
  narrow.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/5091
  - https://github.com/aws/karpenter-provider-aws/issues/7731
language: yaml
bad: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: al2023@v20260101
    amiFamily: AL2
good: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: al2023@v20260101
    amiFamily: AL2023
