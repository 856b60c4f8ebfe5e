"""What lies outside a job and still bears on it. One is shared by all the jobs of a tree."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Hashable, Iterator, Sequence

from eksnglint.workspace.index import Index
from eksnglint.workspace.listing import Listing
from eksnglint.workspace.markers import SCRIPT_SUFFIXES
from eksnglint.workspace.memo import Memo
from eksnglint.workspace.store import is_within

_NETWORK = r'resource\s+"aws_vpc"|terraform-aws-modules/vpc/aws"'


class Surroundings:
    def __init__(self, loose_policies: Sequence[str]) -> None:
        # The files of budgets and HPAs that no cluster's folder holds, so that any may use them.
        self.loose_policies = loose_policies
        self.listing: Listing | None = None  # Of the repository, if it has charts or overlays.
        self.memo = Memo()  # Working these out for each job would take quadratic time.

    def sibling_encrypts(self, root: str, index: Index) -> bool:
        """Whether a root beside this one turns on EBS encryption by default."""
        return any(one != root for one in self._siblings(root, index, "encrypts", _encrypts))

    def any_nearby(self, folder: str, index: Index, test: Callable[[str], bool]) -> bool:
        """Whether the text of a job's script passes, or of a root beside it that adds to it."""

        def passes(root: str, index: Index) -> bool:
            texts = [index.folder(one).text for one in index.closure(root)]
            return any(map(test, texts)) and _only_adds(root, index)

        reached = index.closure(folder)
        siblings = self._siblings(folder, index, test, passes)
        return any(one not in reached for one in siblings) or any(
            map(test, _scripts(folder, index))
        )

    def _siblings(
        self, root: str, index: Index, question: Hashable, test: Callable[[str, Index], bool]
    ) -> list[str]:
        parent = os.path.dirname(root)

        def passing() -> list[str]:
            entries = index.store.readable_entries(parent)
            folders = (os.path.join(parent, one.name) for one in entries if one.is_folder)
            return [one for one in folders if index.files.contains(one) and test(one, index)]

        is_inside = is_within(parent, index.boundary) and not index.files.is_fetched(root)
        return self.memo.once((question, parent), passing) if is_inside else []


def _encrypts(root: str, index: Index) -> bool:
    return any(index.folder(one).encrypts_by_default for one in index.closure(root))


def _only_adds(root: str, index: Index) -> bool:
    """One with nodes or a network of its own is another stack."""
    return not any(
        index.declares_nodes(one) or re.search(_NETWORK, index.folder(one).text)
        for one in index.closure(root)
    )


def _scripts(folder: str, index: Index) -> Iterator[str]:
    for own in filter(index.files.contains, (folder, os.path.join(folder, "scripts"))):
        names = [one.name for one in index.store.readable_entries(own)]
        paths = (os.path.join(own, one) for one in names if one.endswith(SCRIPT_SUFFIXES))
        yield from map(index.files.peek, paths)
