severity: note
summary: Every allowed instance type has local NVMe, and nothing uses it.
reason: >-
  The disk is paid for and idle, while pods fill the EBS volume.
remedy: >-
  Set instanceStorePolicy, nodeadm's localStorage, --local-disks or Bottlerocket's
  ephemeral-storage, or choose types with no disk.
exemptions: >-
  Spot lists of several types; GPU types; custom images; user data that mentions disks, even if it
  never reaches the node; a local-volume provisioner.
references:
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1605
  - https://github.com/terraform-aws-modules/terraform-aws-eks/issues/1298
language: yaml
bad: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: al2023@v20260101
  ---
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: work}
  spec:
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}
        requirements:
          - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6id]}
good: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: al2023@v20260101
    instanceStorePolicy: RAID0
  ---
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: work}
  spec:
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}
        requirements:
          - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6id]}
