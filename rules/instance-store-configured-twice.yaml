severity: warning
summary: Local disks are set up both by a setting and by hand.
reason: >-
  The second attempt finds the disks in use, which can stop the node from joining. On Bottlerocket,
  Karpenter 1.1 and later add their own bootstrap command for instanceStorePolicy.
remedy: >-
  Keep the setting, and remove your own disk setup.
exemptions: >-
  The Custom family; Bottlerocket under Karpenter before 1.1; a command named
  000-mount-instance-storage, which Karpenter overwrites; a script that may be formatting an extra
  EBS volume.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/8562
language: yaml
bad: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: bottlerocket@1.50.0
    instanceStorePolicy: RAID0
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
