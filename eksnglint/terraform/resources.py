"""What a reference to a resource or data source gives before anything is applied."""

from __future__ import annotations

from collections.abc import Callable

from eksnglint.model.text import Text
from eksnglint.terraform.blocks import Declared
from eksnglint.terraform.functions.encoding import encode_base64
from eksnglint.terraform.templates import render_string
from eksnglint.values.cursor import Cursor
from eksnglint.values.mime import declared_parts, further_headers, multipart
from eksnglint.values.value import (
    InvalidValue,
    LazyItems,
    Map,
    Value,
    explained,
    mapping,
    string,
    unknown,
)

# Arguments that the provider marks sensitive.
_SENSITIVE = {
    ("aws_ssm_parameter", "value"),
    ("aws_secretsmanager_secret_version", "secret_string"),
}


def resource_value(declared: Declared) -> Value:
    def attribute(name: str) -> Value:
        if name == "rendered" and declared.type in _RENDERERS:
            rendered = _RENDERERS[declared.type](declared)
            return explained(rendered, "attribute", declared, name)
        value = declared.attribute(name)
        if (declared.type, name) in _SENSITIVE and value.sites:
            declared.scope.evaluation.usage.sensitivity.declare(value.sites[0].value)
        return value

    rest = ((None, unknown(f"{declared.address} is known only after apply")),)
    return Value(Map(LazyItems(tuple, attribute), rest), owner=declared)


def _cloudinit_config(declared: Declared) -> Value:
    config = Cursor(declared.arguments, declared.address, None)
    parts = declared_parts(config.get("part"))
    boundary = config.get("boundary").string().value or "MIMEBOUNDARY"
    text = multipart(parts, boundary, further_headers(config.get("part")))
    # Compression does not change what the node reads, so it is only recorded as a header.
    if config.get("gzip").boolean().otherwise(True).value:
        text = Text.join(["Content-Encoding: gzip\n", text])
    document = string(text).made_by("archive", declared.arguments)
    encoded = config.get("base64_encode").boolean().otherwise(True).value
    return encode_base64(document) if encoded else document


def _template_file(declared: Declared) -> Value:
    template, variables = declared.argument("template"), declared.argument("vars") or mapping({})
    try:
        return render_string(template or unknown("no template"), variables, declared.scope)
    except InvalidValue as error:
        return unknown(f"{declared.address} cannot be rendered: {error}")


_RENDERERS: dict[str, Callable[[Declared], Value]] = {
    "cloudinit_config": _cloudinit_config,
    "template_cloudinit_config": _cloudinit_config,
    "template_file": _template_file,
}
