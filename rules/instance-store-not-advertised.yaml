severity: warning
summary: User data moves pod storage to local NVMe, but Karpenter does not count it.
reason: >-
  Without instanceStorePolicy, Karpenter takes a node's ephemeral storage to be the size of its EBS
  volume. Pods stay Pending, or Karpenter launches more nodes than they need.
remedy: >-
  Set instanceStorePolicy to RAID0, and remove your own setup.
exemptions: >-
  Disks that are mounted elsewhere, for local volumes; pools with no NVMe type; a script that may be
  mounting an extra EBS volume.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/2723
language: yaml
bad: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: bottlerocket@1.50.0
    userData: |
      [settings.bootstrap-commands.disks]
      commands = [["apiclient", "ephemeral-storage", "init"], ["apiclient", "ephemeral-storage", "bind"]]
      mode = "always"
good: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: bottlerocket@1.50.0
    instanceStorePolicy: RAID0
