severity: warning
summary: A PodDisruptionBudget allows no eviction at all.
reason: >-
  The nodes of its pods cannot be drained, so scale-down and node group updates stall.
remedy: >-
  Use maxUnavailable: 1, or run more replicas.
exemptions: >-
  Folders with no node groups and no autoscaler. A minAvailable below 100% is not reported if the
  replica count is unknown, if an HPA keeps it higher, or if KEDA or a Kustomize overlay may change
  it.
references:
  - https://github.com/kubernetes/autoscaler/blob/master/cluster-autoscaler/FAQ.md
language: yaml
bad: |
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cluster-autoscaler, namespace: kube-system}
  spec:
    template:
      spec:
        containers:
          - {name: main, image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.31.0"}
  ---
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app, namespace: web}
  spec:
    replicas: 2
    template:
      metadata:
        labels: {app: app}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: app, namespace: web}
  spec:
    minAvailable: 2
    selector:
      matchLabels: {app: app}
good: |
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cluster-autoscaler, namespace: kube-system}
  spec:
    template:
      spec:
        containers:
          - {name: main, image: "registry.k8s.io/autoscaling/cluster-autoscaler:v1.31.0"}
  ---
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: app, namespace: web}
  spec:
    replicas: 2
    template:
      metadata:
        labels: {app: app}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: app, namespace: web}
  spec:
    maxUnavailable: 1
    selector:
      matchLabels: {app: app}
