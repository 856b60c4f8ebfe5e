severity: note
summary: A pod's hostPath or emptyDir keeps its node from being removed.
reason: >-
  Cluster Autoscaler does not evict a pod with local data unless it is told that the data can be
  lost.
remedy: >-
  List the volumes in the safe-to-evict-local-volumes annotation.
exemptions: >-
  DaemonSets; an emptyDir in memory; --skip-nodes-with-local-storage=false; kube-system pods with no
  budget, which the autoscaler judges as system pods; a workload that Kustomize may patch.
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
      spec:
        volumes:
          - {name: cache, emptyDir: {}}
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
        annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: cache}
      spec:
        volumes:
          - {name: cache, emptyDir: {}}
