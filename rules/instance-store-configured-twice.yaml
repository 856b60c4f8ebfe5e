severity: warning
summary: Local disks are set up both by a setting and by hand.
reason: >-
  The second attempt finds the disks in use, which can stop the node from joining. On Bottlerocket,
  Karpenter adds its own command from 1.1.
remedy: >-
  Keep only the setting.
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
