- id: eksnglint
  name: eksnglint
  description: Find EKS node-group settings that do nothing, or stop nodes from joining.
  entry: eksnglint check
  language: python
  # Templates may have any name; these are the endings that user data files go by.
  files: '(?i)(\.(tf|tofu|tfvars|hcl|json|ya?ml|toml|tpl|tftpl|tmpl|gotmpl|template|j2|jinja2?|erb|envsubst|sh|bash|ps1|mime|txt|cfg|conf|env|mk|jsonnet|libsonnet|cue)|-template|Makefile|Kustomization|user[-_]?data[^/.]*)$'
  exclude: '(^|/)(\.terraform|\.terragrunt-cache|node_modules)/'
  require_serial: true

- id: eksnglint-fix
  name: eksnglint --fix
  description: Fix what can be verified. Most fixes roll nodes at the next apply.
  entry: eksnglint check --fix
  language: python
  files: '(?i)(\.(tf|tofu|tfvars|hcl|json|ya?ml|toml|tpl|tftpl|tmpl|gotmpl|template|j2|jinja2?|erb|envsubst|sh|bash|ps1|mime|txt|cfg|conf|env|mk|jsonnet|libsonnet|cue)|-template|Makefile|Kustomization|user[-_]?data[^/.]*)$'
  exclude: '(^|/)(\.terraform|\.terragrunt-cache|node_modules)/'
  require_serial: true
