severity: note
summary: Pods use local NVMe, but the EBS data volume is still 100 GiB or more.
reason: >-
  Most of the volume is paid for and idle on every node.
remedy: >-
  Shrink the volume.
exemptions: >-
  A group that allows an instance type with no local disk; a volume created from a snapshot; nodes
  that keep container images on EBS; an EC2NodeClass without instanceStorePolicy, for which
  Karpenter still schedules by this volume's size.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/2723
language: yaml
bad: |
  apiVersion: karpenter.k8s.aws/v1
  kind: EC2NodeClass
  metadata: {name: work}
  spec:
    amiSelectorTerms:
      - alias: al2023@v20260101
    instanceStorePolicy: RAID0
    blockDeviceMappings:
      - deviceName: /dev/xvda
        ebs: {volumeSize: 500Gi, encrypted: true}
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
    blockDeviceMappings:
      - deviceName: /dev/xvda
        ebs: {volumeSize: 20Gi, encrypted: true}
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
