"""Secrets appear in no output, and ordinary settings stay readable. All values are made up."""

import pytest
from support import module

from eksnglint.model.secrets import redact, redacted_slice
from eksnglint.model.span import Source

SECRET = "plumcake"


@pytest.mark.parametrize(
    "form",
    [
        'password = "@"',
        'password = "it\'s @"',
        'password = "a\\"@"',
        "password = '$6$@'",
        'password = """\n@\n"""',
        "password = <<-EOT\n  @\nEOT",
        "password                        = <<-EOT\n  @\nEOT",
        '"activation-code"               = """\n@\n"""',
        "credentials-base64                : |\n  @\n",
        "password = <<-MY-EOT \n  @\n  MY-EOT ",
        "password = chomp(<<EOT\n@\nEOT\n)",
        'password = base64encode(sensitive("@"))',
        "password: |\n  first\n  @",
        "password: |2- # comment\n\n  first\n\n  @",
        "password: !!str &shared @",
        "- name: API_TOKEN\n  value: @",
        'set {\n  name  = "datadog.apiKey"\n  value = "two @"\n}',
        '{"name": "DB_PASSWORD", "value": "@"}',
        '"bootstrap-token" = "@"',
        'user-data = "@"',
        '{"auths": {"example.com": {"auth": "@"}}}',
        '"{\\"password\\": \\"@\\"}"',
        "export DD_API_KEY=@",
        "PASS=@",
        "DB_PASSWORD=A(@",
        "DOCKERHUB_CREDS=me:@",
        "SECRET_KEY_BASE=@",
        "VAULT_SECRET_ID=@",
        "//example.com/:_authToken=@",
        "kubeadm join --token @",
        "agent --password 'two @'",
        "nessuscli agent link --key=@",
        "falconctl -s --cid=@",
        "amazon-ssm-agent -register -code @ -region eu-west-1",
        "aws configure set aws_secret_access_key @",
        "docker login -u me -p @ example.com",
        "echo @ | docker login -u me --password-stdin",
        "echo 'root:@' | sudo chpasswd",
        "curl -u me:@ https://example.com",
        'curl -H "Authorization: Bearer @" https://example.com',
        'curl -H "X-Api-Key: @" https://example.com',
        "curl 'https://example.com/file?sv=1&sig=@'",
        "https_proxy=http://me:a$1@@example.com:3128",
        "redis://:@@example.com",
        "https://hooks.slack.com/services/T1/B1/@",
        'ConvertTo-SecureString "@" -AsPlainText',
        "-----BEGIN RSA PRIVATE KEY-----\n@\n-----END RSA PRIVATE KEY-----",
    ],
)
def test_hidden(form):
    text = form.replace("@", SECRET, 1)
    assert SECRET not in redact(text)
    assert len(redact(text)) == len(text)


@pytest.mark.parametrize(
    "text",
    [
        "- name: API_TOKEN\n  value: {{ .Values.given }}",
        "- name: API_TOKEN\n  valueFrom: {}",
        'name  = "API_TOKEN"\nvalue = var.given',
        'key   = "dedicated-key"\nvalue = "spot"',
        'http_tokens = "required"',
        'kms_key_id = "alias/nodes"',
        'policy = "arn:aws:iam::aws:policy/AmazonEC2ContainerRegistryReadOnly"',
        'ec2_ssh_key = "operators"',
        'topology_key = "kubernetes.io/hostname"',
        'key = "dedicated"',
        "password = var.password",
        'token = file("token.txt")',
        'password = "${var.password}"',
        "TOKEN=$(cat /run/token)",
        'agent --token "$TOKEN"',
        "agent --key-name operators",
        "aws ecr get-login-password && mkdir -p /var/lib/images",
        "/etc/eks/bootstrap.sh main --kubelet-extra-args '--max-pods=110'",
        'authentication-mode = "aws"',
        "BYPASS=example.com",
        "[settings.kubernetes.credential-providers.ecr]\nenabled = true",
    ],
)
def test_readable(text):
    assert redact(text) == text


def test_a_line_from_the_middle_of_a_key_is_hidden():
    source = Source("key.txt", f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n")
    start = source.text.index(SECRET)
    assert redacted_slice(source, start, start + len(SECRET)) == "*" * len(SECRET)


def test_a_value_cut_off_before_its_closing_quote_is_hidden():
    assert SECRET not in redact(f'password = "{SECRET}')


def test_repeated_names_are_scanned_once():
    assert set(redact("token=" * 100_000 + "(")[6:]) == {"*"}


BOTTLEROCKET = """
    ami_type             = "BOTTLEROCKET_x86_64"
    bootstrap_extra_args = <<-EOT
      [settings]
      motd = "${var.phrase}"
      kubernetes = { maxPods = 110, bootstrap-token = 31415926, server-key = "plumcake" }
    EOT
"""
SENSITIVE = 'variable "phrase" {\n  sensitive = true\n  default   = "gooseberry"\n}\n'


@pytest.mark.parametrize(
    "arguments",
    [
        ["check"],
        ["check", "--diff"],
        ["check", "--format", "json"],
        ["check", "--format", "sarif"],
        ["show", "--format", "json"],
    ],
    ids=" ".join,
)
def test_no_output_shows_them(arguments, project):
    project.write({"main.tf": module(BOTTLEROCKET), "variables.tf": SENSITIVE})
    output = project.run(*arguments).output
    assert "main.tf" in output
    assert not [secret for secret in (SECRET, "31415926", "gooseberry") if secret in output]
