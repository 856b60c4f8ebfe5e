severity: error
summary: amiFamily does not match the AMI that the EC2NodeClass selects.
reason: >-
  The node gets user data for another operating system, never joins, and is relaunched in a loop.
  The finding is a warning for a name pattern that matches several operating systems or Kubernetes
  versions, and for a mismatch with an Ubuntu AMI.
remedy: >-
  Use an alias, or a full name that agrees with the family.
exemptions: >-
  The Custom family; selection by ID or tag; an Ubuntu AMI with the AL2 family; a broad name pattern
  that is narrowed by tags or an owner.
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
