severity: error
summary: An HPA uses a field that its API or cluster does not have.
reason: >-
  behavior is not in autoscaling/v1 or v2beta1, and a per-HPA tolerance is off before Kubernetes
  1.35. The object is rejected, or the field is dropped.
remedy: >-
  Use autoscaling/v2, and leave tolerance out until 1.35.
exemptions: >-
  tolerance, when the cluster's version is unknown.
references:
  - https://github.com/aws/containers-roadmap/issues/159
language: yaml
bad: |
  apiVersion: autoscaling/v2beta1
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    maxReplicas: 20
    behavior:
      scaleDown: {stabilizationWindowSeconds: 60}
good: |
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec:
    maxReplicas: 20
    behavior:
      scaleDown: {stabilizationWindowSeconds: 60}
