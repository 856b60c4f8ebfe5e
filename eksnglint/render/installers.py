"""The installations that Kubernetes objects declare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from eksnglint.render import application_sets, argo, flux
from eksnglint.render.inputs import word
from eksnglint.render.installation import Installation
from eksnglint.render.tree import Tree
from eksnglint.values.cursor import Cursor
from eksnglint.values.value import Value


def installations_of(documents: Iterable[Value], tree: Tree) -> Iterator[Installation]:
    for node in (Cursor(document, "", None) for document in documents):
        match word(node.get("apiVersion")).partition("/")[0], word(node.get("kind")):
            case "argoproj.io", "Application":
                yield from argo.installations(node, tree)
            case "argoproj.io", "ApplicationSet":
                for application in application_sets.applications(node, tree):
                    yield from argo.installations(application, tree)
            case "kustomize.toolkit.fluxcd.io", "Kustomization":
                yield from flux.of_kustomization(node, tree)
            case "helm.toolkit.fluxcd.io", "HelmRelease":
                yield from flux.of_helm_release(node, tree)
