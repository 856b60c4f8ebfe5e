"""Hands each resource of one module to its adapter."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from eksnglint.model.span import Notice, Span
from eksnglint.resources.inventory import Inventory
from eksnglint.sources.kubernetes import generated
from eksnglint.sources.shared.manifest import Manifest
from eksnglint.terraform.module import Module
from eksnglint.values.cursor import Cursor
from eksnglint.workspace import markers
from eksnglint.workspace.addresses import is_local
from eksnglint.workspace.names import is_configuration

_MAY_INSTALL_NODES = rf"{markers.HELM_RELEASE}|values\W+(?:\w+\(\W*)*(?:each|local|var)\."
_KARPENTER_API = r"karpenter\.(?:sh|k8s\.aws)/v"
_ADDON_MODULES = r"aws-ia/(?:terraform-aws-)?eks-(?:blueprints|data)-addons"
_RENDERS_NODES = r"(?i:templatefile\([^,]*(?:karpenter|node[-_]?(?:class|pool)))"
# A manifest is worth evaluating if it names one of our kinds, or takes its text from elsewhere.
_MAY_BE_OURS = (
    rf"{markers.KINDS}|file\(|(?:yaml_body|manifest|content)\"?\s*[=:]\s*(?:\w+\()*[\"$\{{]*(?:each|local|var|data|module)\."
    r"|karpenter\.|argoproj|HelmRelease|kind\"?\s*[=:]\s*\"?(?:\$\{|var\.|each\.|local\.)"
)


def read_resources(module: Module, inventory: Inventory, manifests: list[Manifest]) -> None:
    """Reads a module's resources, appending Kubernetes objects to `manifests` for later."""
    inventory.resources.node_makers += [
        *module.resources("aws_eks_node_group"),
        *module.resources("aws_autoscaling_group"),
        *module.resources("aws_eks_cluster", "compute_config"),
    ]
    for declared in module.resources("aws_ebs_encryption_by_default"):
        if declared.node.get("enabled").boolean().value is not False:
            inventory.encrypts_by_default = True
    for declared in module.resources("helm_release", "autoscaler"):
        from eksnglint.sources.kubernetes.autoscaler import from_helm_release

        inventory.autoscalers += filter(None, [from_helm_release(declared.node)])
    for declared in module.resources("helm_release", _MAY_INSTALL_NODES):
        from eksnglint.sources.helm import release

        root, files = module.evaluation.folder, module.evaluation.files
        installed = release.manifests(declared.node, root, files, inventory)
        manifests += (manifest._replace(carrier=declared) for manifest in installed)
    for declared in module.resources("local_file", _RENDERS_NODES):
        from eksnglint.sources.terraform.manifests import written_to_a_file

        manifests += written_to_a_file(declared.node, inventory)
    for type in markers.UNREAD_RESOURCES:
        for declared in module.resources(type):
            message = f"{declared.address} may declare nodes, but eksnglint does not read {type}"
            where = declared.node.place.in_own_code().span
            inventory.unchecked.append(Notice.at(where, message))
    for _, call in module.calls(lambda source: bool(re.search(_ADDON_MODULES, source))):
        _read_addons(call.node, inventory, manifests)
    for type, argument in markers.MANIFEST_BODIES.items():
        for declared in module.resources(type, _MAY_BE_OURS):
            from eksnglint.sources.terraform.manifests import read as read_manifest

            applied = read_manifest(declared.node, argument, module, inventory)
            manifests += (manifest._replace(carrier=declared) for manifest in applied)
    inventory.unchecked += _generated(module, manifests)


def _generated(module: Module, read: list[Manifest]) -> Iterator[Notice]:
    """Yields notices for node objects that Terraform passes to a file, command or other code."""
    for source in module.evaluation.files.sources():
        folder, name = os.path.split(source.path)
        is_own = folder == module.configuration.folder and is_configuration(name)
        if is_own and not source.is_fetched and "eksctl.io/" in source.text:
            yield from generated.objects_in(Span(source, 0, len(source.text)), "eksctl")
    types = module.configuration.names("resource")
    carriers = [
        declared
        for type in types
        if type not in (*markers.MANIFEST_BODIES, "helm_release")
        for declared in module.resources(type, _KARPENTER_API)
    ]
    calls = module.calls(lambda source: False, lambda text: bool(re.search(_KARPENTER_API, text)))
    carriers += [call for source, call in calls if not is_local(source)]
    for block in dict.fromkeys(carrier.block.site.entry for carrier in carriers):
        spans = (manifest.node.get("kind").place.span for manifest in read)
        if not any(
            span.source == block.source and block.start <= span.start < block.end for span in spans
        ):
            yield from islice(generated.objects_in(block, "karpenter"), 1)


def _read_addons(call: Cursor, inventory: Inventory, manifests: list[Manifest]) -> None:
    from eksnglint.sources.karpenter import data_addons
    from eksnglint.sources.kubernetes.autoscaler import from_blueprints_addons

    inventory.autoscalers += filter(None, [from_blueprints_addons(call)])
    manifests += data_addons.manifests(call)
