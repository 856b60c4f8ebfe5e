severity: error
summary: eksctl, Karpenter's API or the AWS provider refuses a value, or a pair of keys.
reason: >-
  All validate a group before they create anything. Karpenter's objects and eksctl's groups are
  checked against their schemas: types, allowed values, patterns, bounds and required fields. Both
  also refuse keys that exclude one another, and settings, tags and labels that they write
  themselves. eksctl refuses a script where AL2023 needs a NodeConfig. The provider refuses a
  built-in pool that Auto Mode lacks. An image family that may be newer than eksnglint's data is a
  note. Auto Mode refuses a pool whose expireAfter and terminationGracePeriod add up to more than 21
  days.
remedy: >-
  Change what the finding names.
exemptions: >-
  Values that are unknown, or are placeholders such as DISK_SIZE; Karpenter's alpha kinds, and in
  v1beta1 the rules that compare two fields; a missing field that a Kustomize overlay may add, or an
  object that lacks so much that it is an excerpt.
references:
  - https://github.com/eksctl-io/eksctl/blob/main/pkg/apis/eksctl.io/v1alpha5/validation.go
  - https://github.com/aws/karpenter-provider-aws/tree/main/pkg/apis/crds
  - https://github.com/hashicorp/terraform-provider-aws/blob/main/internal/service/eks/consts.go
language: yaml
bad: |
  apiVersion: eksctl.io/v1alpha5
  kind: ClusterConfig
  metadata: {name: shop, region: eu-west-1, version: "1.33"}
  managedNodeGroups:
    - name: web
      amiFamily: Bottlerocket
      volumeEncrypted: true
      bottlerocket:
        settings:
          kubernetes:
            node-labels: {team: shop}
good: |
  apiVersion: eksctl.io/v1alpha5
  kind: ClusterConfig
  metadata: {name: shop, region: eu-west-1, version: "1.33"}
  managedNodeGroups:
    - name: web
      amiFamily: Bottlerocket
      volumeEncrypted: true
      labels: {team: shop}
