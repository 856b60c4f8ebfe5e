severity: warning
summary: A scheduled disruption budget limits nothing outside its window.
reason: >-
  A budget limits disruption only while its schedule is active. It is not a maintenance window. If
  every budget has a schedule, Karpenter may disrupt any number of nodes during the rest of the
  week.
remedy: >-
  Schedule a budget of "0" nodes for the hours that you want to protect.
exemptions: >-
  An unscheduled budget for the same reason; a budget of zero nodes; windows that cover the week;
  Underutilized on a pool that consolidates only empty nodes.
references:
  - https://github.com/aws/karpenter-provider-aws/issues/7026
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
      budgets:
        - {nodes: "10%", schedule: "0 9 * * mon-fri", duration: 8h}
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
      budgets:
        - {nodes: "0", schedule: "0 9 * * mon-fri", duration: 8h}
