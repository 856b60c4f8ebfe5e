"""What lies outside a job but affects it. All the jobs of a tree share one instance."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from eksnglint.workspace.index import Index
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.memo import Memo
from eksnglint.workspace.roots import Roots
from eksnglint.workspace.store import is_within


class Surroundings:
    def __init__(self, loose_policies: Sequence[str], roots: Roots) -> None:
        self.roots = roots
        # Files of PodDisruptionBudgets and HPAs outside any cluster's folder, which apply to any.
        self.loose_policies = loose_policies
        self.listing: Listing | None = None  # Set if the tree has charts or overlays.
        self.jobs: list[Any] | None = None  # If the tree is the whole repository, all of its jobs.
        self.has_classes_apart = False  # Some job's classes may be joined to another's cluster.
        self.memo = Memo()  # Working these out for each job would take quadratic time.

    def sibling_encrypts(self, root: str, index: Index) -> bool:
        """Whether a root beside this one turns on EBS encryption by default."""
        return any(sibling != root for sibling in self.siblings(root, index, "encrypts", _encrypts))

    def siblings(
        self, root: str, index: Index, question: Hashable, test: Callable[[str, Index], bool]
    ) -> list[str]:
        parent = os.path.dirname(root)

        def passing() -> list[str]:
            entries = index.store.readable_entries(parent)
            folders = (os.path.join(parent, entry.name) for entry in entries if entry.is_folder)
            return [
                folder for folder in folders if index.files.contains(folder) and test(folder, index)
            ]

        is_inside = is_within(parent, index.boundary) and not index.files.is_fetched(root)
        return self.memo.once((question, parent), passing) if is_inside else []


def _encrypts(root: str, index: Index) -> bool:
    return any(index.folder(folder).encrypts_by_default for folder in index.closure(root))
