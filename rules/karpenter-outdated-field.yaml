severity: error
summary: A v1 object uses the syntax of an earlier API.
reason: >-
  The API server rejects the object, or drops the field.


  A missing consolidateAfter is an error if your files install Karpenter 1.0 to 1.14. Otherwise it
  is a warning, because later releases give it a default. An apiVersion left in nodeClassRef is also
  a warning, because only strict validation rejects it.
remedy: >-
  Use the v1 form, which the finding names.
exemptions: >-
  Objects that declare the older API; a missing field that a Kustomize overlay may add.
references:
  - https://karpenter.sh/v1.0/upgrading/v1-migration/
language: yaml
bad: |
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: work}
  spec:
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}
        requirements:
          - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6id]}
    disruption:
      consolidateAfter: 1m
      consolidationPolicy: WhenUnderutilized
good: |
  apiVersion: karpenter.sh/v1
  kind: NodePool
  metadata: {name: work}
  spec:
    template:
      spec:
        nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: work}
        requirements:
          - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m6id]}
    disruption:
      consolidateAfter: 1m
      consolidationPolicy: WhenEmptyOrUnderutilized
