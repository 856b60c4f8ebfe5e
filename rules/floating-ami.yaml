severity: warning
opt_in: true
summary: The AMI is not pinned, and follows the newest release.
reason: >-
  Each new AMI release replaces the nodes without a change to your code. This is common and often
  deliberate, so the rule is off unless you select it. The module looks up the newest AMI for a
  self-managed group with no ami_id and, by default from v21, for a managed group.
remedy: >-
  Pin a release.
exemptions: >-
  Karpenter's Windows aliases, which support only @latest.
references:
  - https://github.com/bottlerocket-os/bottlerocket/issues/4262
language: yaml
bad: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: al2023@latest
good: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: al2023@v20260101
