"""The user data that the module renders from v18 on, and the inputs that it leaves out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from eksnglint.groups.images import os_of_type
from eksnglint.model.dropped import Dropped, NotRendered
from eksnglint.model.group import UserData
from eksnglint.model.platform import OS
from eksnglint.model.setting import Place
from eksnglint.model.text import HOLE, Text
from eksnglint.resources.made import computed, first
from eksnglint.sources.eks_module.cluster import CallResources
from eksnglint.sources.eks_module.inputs import GroupInputs
from eksnglint.terraform.functions import FUNCTIONS
from eksnglint.terraform.scope import Invocation
from eksnglint.values.convert import to_text
from eksnglint.values.cursor import Cursor
from eksnglint.values.mime import Part, declared_parts, further_headers, multipart
from eksnglint.values.value import NULL, Input, InvalidValue, Value, hole, mapping, string, unknown

PRE, POST, ARGS = "pre_bootstrap_user_data", "post_bootstrap_user_data", "bootstrap_extra_args"
PRE_NODEADM, POST_NODEADM = "cloudinit_pre_nodeadm", "cloudinit_post_nodeadm"
_ALL = (PRE, POST, ARGS, PRE_NODEADM, POST_NODEADM)

INPUTS = (*_ALL, "user_data_template_path")
_CLUSTER_DETAILS = (
    "cluster_name",
    "cluster_endpoint",
    "cluster_auth_base64",
    "cluster_service_cidr",
)
# For each OS, the release that last changed the module's own bootstrap text.
_REWORDED_IN: dict[OS | None, tuple[int, int, int]] = {
    OS.AL2: (20, 8, 3),
    OS.AL2023: (20, 5, 3),
    OS.BOTTLEROCKET: (20, 12, 0),
    OS.WINDOWS: (20, 0, 0),
}
# The inputs that each format prints, with bootstrap off and on.
_PRINTED = {
    OS.AL2: ((PRE,), (PRE, POST, ARGS)),
    OS.AL2023: ((PRE_NODEADM,), (PRE_NODEADM, POST_NODEADM)),
    OS.BOTTLEROCKET: ((ARGS,), (ARGS,)),
    OS.WINDOWS: ((PRE,), (PRE, POST, ARGS)),
}
_INSTEAD = {
    OS.AL2: f"put scripts in {PRE}; kubelet arguments need ami_id with enable_bootstrap_user_data",
    OS.AL2023: f"pass it in {PRE_NODEADM}: a script as text/x-shellscript, "
    "kubelet settings as a NodeConfig of type application/node.eks.aws",
    OS.BOTTLEROCKET: f"Bottlerocket runs no scripts: write TOML settings in {ARGS}, "
    "with a bootstrap container for anything else",
    OS.WINDOWS: "set enable_bootstrap_user_data = true, with ami_id",
}


class Rendered(NamedTuple):
    text: Text
    # Other values that affect the rendered bytes, as `text` abridges the module's template.
    others: tuple[Input, ...] = ()
    origins: tuple[tuple[Place, Text], ...] = ()
    format: OS | None = None
    bootstraps: bool = False
    has_template: bool = False

    @property
    def value(self) -> Value:
        operation = "rendered" if self.format or self.has_template else "perhaps rendered"
        return string(self.text).made_by(operation, *self.others) if self.text.chars else NULL


def platform_os(inputs: GroupInputs) -> OS | None:
    platform = inputs.string("platform")
    name = platform.value or "linux"
    return None if platform.unknown else OS.AL2 if name == "linux" else OS.named(name)


def _format(inputs: GroupInputs) -> OS | None:
    traits = inputs.traits
    if not traits.ami_type_picks_format:
        return platform_os(inputs)
    ami_type = inputs.string("ami_type")
    name = ami_type.value or ""
    is_mapped = not any(re.fullmatch(pattern, name) for pattern in traits.unmapped_ami_types)
    if ami_type.unknown or not traits.platform_picks_format or (os_of_type(name) and is_mapped):
        return os_of_type(name)
    return platform_os(inputs)


def render(inputs: GroupInputs, shared: CallResources | None) -> Rendered:
    switches = [
        inputs.switch(key) for key in ("enable_bootstrap_user_data", "platform", "ami_type")
    ]
    format = _format(inputs)
    bootstraps = inputs.kind == "self-managed" or inputs.boolean("enable_bootstrap_user_data").value
    path = Cursor(inputs.sent("user_data_template_path"), "", None)
    has_template = path.string().asked
    is_decided = format in _PRINTED or (
        has_template and inputs.string("ami_type").value == "CUSTOM"
    )
    if bootstraps is None or not is_decided or (path.unknown and not has_template):
        is_blank = bootstraps is False and path.unset and all(inputs.node(n).unset for n in _ALL)
        scripts = [inputs.sent(name) for name in INPUTS]
        return Rendered(Text("" if is_blank else HOLE), (*switches, *scripts))
    printed = _PRINTED[format][bootstraps] if format in _PRINTED else ()
    if format is OS.WINDOWS and not bootstraps and not inputs.traits.prints_windows_script_alone:
        printed = ()
    inputs.sent_keys.update(_ALL if has_template else printed)
    cluster = _cluster(inputs, shared) if bootstraps or has_template else {}
    texts = {name: inputs.node(name).text() for name in (PRE, POST, ARGS)}
    origins: list[tuple[Place, Text]] = [
        (inputs.node(n).place, t) for n, t in texts.items() if t.chars
    ]
    if has_template:
        text = _from_template(inputs, path, texts | cluster, bootstraps)
        origins.append((path.place, text))
    else:
        text = _built_in(
            inputs,
            format,
            {n: t if n in printed else Text("") for n, t in texts.items()},
            cluster,
        )
        origins = [origin for origin in origins if origin[0].name in printed]
    if format is OS.AL2023:
        text = _with_nodeadm_parts(inputs, text, bootstraps, origins)
    switch = inputs.node("enable_bootstrap_user_data")
    origins += [(switch.place, Text(""))] if bootstraps and not switch.absent else []
    others: list[Input] = []
    if cluster:
        others += [inputs.sent(name) for name in ("cluster_ip_family", "cluster_service_cidr")]
        others += [inputs.sent("cluster_service_ipv4_cidr")]
    if cluster and (format is OS.BOTTLEROCKET or has_template):
        others.append(inputs.sent("additional_cluster_dns_ips"))
    if cluster and not has_template:
        others.append(inputs.call.release.version >= _REWORDED_IN.get(format, (0, 0, 0)))
    return Rendered(text, tuple(others), tuple(origins), format, bootstraps, has_template)


def with_advice(inputs: GroupInputs, rendered: Rendered, os: OS | None) -> UserData:
    """Returns the user data with advice. `os` is the node's, and may not match the format."""
    text, has_template = rendered.text, rendered.has_template
    if rendered.format is None and not has_template:
        return UserData(text)
    bootstraps = rendered.bootstraps and not has_template
    return UserData(
        text,
        rendered.origins,
        format_advice=_format_advice(inputs, rendered.format, os, bootstraps),
        # A custom template is assumed to join the cluster in its own way.
        launcher_joins=has_template and "NodeConfig" not in text.chars,
        join_advice=_join_advice(inputs),
    )


def left_out(inputs: GroupInputs, rendered: Rendered, os: OS | None) -> Iterator[Dropped]:
    """Yields each script input that the rendered user data leaves out, with the reason."""
    for name in _ALL if rendered.format in _PRINTED else ():
        if rendered.format and name not in inputs.sent_keys:
            yield from filter(None, [_lost(inputs, name, rendered.format, os)])


def _cluster(inputs: GroupInputs, shared: CallResources | None) -> dict[str, Text]:
    """Returns the cluster's join details, without locations so that no finding points at them."""
    if shared:
        attributes = ("endpoint", "certificate_authority", "service_cidr")
        values = [shared.cluster.attribute("name"), *map(shared.filled_in, attributes)]
    else:
        values = [inputs.sent(name) for name in _CLUSTER_DETAILS]
        values[-1] = first(values[-1], inputs.sent("cluster_service_ipv4_cidr"))
    texts = (Cursor(value, "", inputs.group.place).text() for value in values)
    return {
        name: text._replace(pieces=()) for name, text in zip(_CLUSTER_DETAILS, texts, strict=True)
    }


def _built_in(
    inputs: GroupInputs, format: OS | None, texts: dict[str, Text], cluster: dict[str, Text]
) -> Text:
    if not cluster:
        if format is OS.AL2 and texts[PRE].chars:
            return multipart([("text/x-shellscript", texts[PRE])], "//")
        return Text.join([texts[PRE], texts[ARGS]])
    name, endpoint, authority, cidr = cluster.values()
    lines: list[Text | str]
    if format is OS.BOTTLEROCKET:
        lines = ['[settings.kubernetes]\ncluster-name = "', name, '"\napi-server = "', endpoint]
        lines += ['"\ncluster-certificate = "', authority, '"\n']
        if inputs.traits.writes_cluster_dns:
            lines += [
                'cluster-dns-ip = ["',
                hole(computed("the DNS address", string(cidr)), None),
                '"]\n',
            ]
        lines += [texts[ARGS]]
    elif format is OS.AL2023:
        lines = ["apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  cluster:\n"]
        lines += ["    name: ", name, "\n    apiServerEndpoint: ", endpoint]
        lines += ["\n    certificateAuthority: ", authority, "\n    cidr: ", cidr, "\n"]
    elif format is OS.WINDOWS:
        lines = ["<powershell>\n", texts[PRE], "\n& Start-EKSBootstrap.ps1 -EKSClusterName ", name]
        lines += [" ", texts[ARGS], "\n", texts[POST], "</powershell>\n"]
    else:
        lines = [
            "#!/bin/bash\nset -e\n",
            texts[PRE],
            "\n/etc/eks/bootstrap.sh ",
            name,
            " ",
            texts[ARGS],
        ]
        lines += [
            " --b64-cluster-ca '",
            authority,
            "' --apiserver-endpoint '",
            endpoint,
            "'\n",
            texts[POST],
        ]
    return Text.join(lines)


def _from_template(
    inputs: GroupInputs, path: Cursor, texts: dict[str, Text], bootstraps: bool
) -> Text:
    given = {name: string(text) for name, text in texts.items()}
    given["enable_bootstrap_user_data"] = Value(bootstraps)
    variables = mapping(given, [(None, unknown("the module computes it"))])
    call = Invocation([string(path.text()), variables], path.place.span, inputs.call.scope)
    try:
        return to_text(FUNCTIONS["templatefile"](call))
    except InvalidValue:
        return Text(HOLE)


def _with_nodeadm_parts(
    inputs: GroupInputs, own: Text, bootstraps: bool, origins: list[tuple[Place, Text]]
) -> Text:
    headers: list[str] = []

    def parts_of(name: str) -> list[Part]:
        node = inputs.node(name)
        contents = [part.get("content") for part in node.children()]
        origins.extend((content.place, content.text()) for content in contents)
        headers.extend(further_headers(node) + [""] * node.partial)
        return declared_parts(node)

    parts = parts_of(PRE_NODEADM)
    if bootstraps:
        headers.append("")
        parts += [("application/node.eks.aws", own), *parts_of(POST_NODEADM)]
    return multipart(parts, "MIMEBOUNDARY", headers) if parts else own


def _selector(inputs: GroupInputs, os: OS) -> str:
    traits = inputs.traits
    if traits.ami_type_picks_format and inputs.node("ami_type").unset:
        return f"set ami_type to the {os.label} type of the image"
    if not traits.platform_picks_format or (
        traits.ami_type_picks_format and inputs.kind == "self-managed"
    ):
        return f"make ami_type a {os.label} type"
    if os is OS.AL2023 and not traits.renders_al2023:
        return f"upgrade the module to 20.9 or later, and use {PRE_NODEADM}"
    return f'set platform = "{os}"'


def _join_advice(inputs: GroupInputs) -> str:
    advice = "set enable_bootstrap_user_data = true"
    if inputs.traits.ami_type_picks_format and inputs.node("ami_type").unset:
        advice += " and the ami_type that the image is built from"
    advice += ", or remove ami_id and pin the AMI with ami_release_version"
    if inputs.boolean("use_latest_ami_release_version").value:
        advice += " and use_latest_ami_release_version = false"
    return advice


def _format_advice(inputs: GroupInputs, format: OS | None, os: OS | None, bootstraps: bool) -> str:
    is_eks_choice = os is OS.AMAZON_LINUX and format in (OS.AL2, OS.AL2023)
    if inputs.type_advice and format != os and not is_eks_choice:
        return inputs.type_advice
    if os in _PRINTED and format not in (os, None):
        return _selector(inputs, os)
    if format in (OS.BOTTLEROCKET, OS.WINDOWS) and format != os:
        return f"set ami_type to a {format.label} type: platform does not pick the image"
    if bootstraps and inputs.kind == "managed" and inputs.node("ami_id").unset:
        for name in ("bootstrap_extra_args", "post_bootstrap_user_data"):
            if not inputs.node(name).unset:
                return (
                    f"set ami_id; without it, EKS bootstraps the node itself and {name} is not used"
                )
        return "remove enable_bootstrap_user_data, which is only for a group with its own ami_id"
    return ""


def _lost(inputs: GroupInputs, name: str, format: OS, os: OS | None) -> Dropped | None:
    node = inputs.node(name)
    setting = node.anything()
    says_nothing = not re.sub(r"(?m)^\s*#.*", "", node.text().chars).strip()
    if not setting.asked or says_nothing:
        return None
    switch = "enable_bootstrap_user_data" if name in _PRINTED[format][1] else ""
    remedy = _INSTEAD[format]
    if os is OS.AMAZON_LINUX and name == PRE_NODEADM:
        remedy = _selector(inputs, OS.AL2023)
    elif os in _PRINTED and os != format:
        prints_it = name in _PRINTED[os][0]
        remedy = _selector(inputs, os) if prints_it else _INSTEAD[os]
    return Dropped(setting, NotRendered(format, switch, remedy), is_user_data=True)
