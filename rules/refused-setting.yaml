severity: error
summary: eksctl, Karpenter's API or the AWS provider rejects a value or a combination of keys.
reason: >-
  These tools validate a group before they create anything. eksnglint checks Karpenter objects and
  eksctl groups against their schemas: types, allowed values, patterns, bounds and required fields.
  It also reports keys that exclude each other, and settings, tags and labels that the tool writes
  itself.


  eksctl rejects a script where AL2023 needs a NodeConfig. The AWS provider rejects an unknown
  built-in node pool. Auto Mode rejects a NodePool whose expireAfter and terminationGracePeriod add
  up to more than 21 days. An AMI family that may be newer than eksnglint's data is only a note.
remedy: >-
  Change what the finding names.
exemptions: >-
  Unknown values, and placeholders such as DISK_SIZE; Karpenter's alpha kinds; in v1beta1, the
  validations that compare two fields; a missing field that a Kustomize overlay may add; an object
  so incomplete that it must be an excerpt.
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
