severity: warning
summary: A kube-system workload has no PodDisruptionBudget, so its nodes are never removed.
reason: >-
  Before 1.33, Cluster Autoscaler never evicts such a pod. From 1.33, it does so after an hour.
remedy: >-
  Add a PodDisruptionBudget. Each eviction of a single replica, such as metrics-server, interrupts
  it until the new pod is ready.
exemptions: >-
  DaemonSets; pods that choose their nodes or carry safe-to-evict;
  --skip-nodes-with-system-pods=false; an autoscaler from 1.33 on, or of unknown version; a workload
  that Kustomize may patch.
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
  metadata: {name: app, namespace: kube-system}
  spec:
    replicas: 2
    template:
      metadata:
        labels: {app: app}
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
  metadata: {name: app, namespace: kube-system}
  spec:
    replicas: 2
    template:
      metadata:
        labels: {app: app}
  ---
  apiVersion: policy/v1
  kind: PodDisruptionBudget
  metadata: {name: app, namespace: kube-system}
  spec:
    maxUnavailable: 1
    selector:
      matchLabels: {app: app}
