"""The revision that a change is measured from, and the files that differ from it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from eksnglint.model import limits
from eksnglint.model.span import InputError, Notice, UsageError, display_path
from eksnglint.workspace import git
from eksnglint.workspace.revision import GitObject, Revision
from eksnglint.workspace.sparse import WholeCheckout, unwatched
from eksnglint.workspace.store import Store, is_within

_DEEPEN = "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"


class Base(Revision):
    """Reads a file that was not edited from the working tree.

    That is faster, and right for a file that git stores encrypted or as a pointer.
    """

    def __init__(
        self,
        repository: str,
        commit: str,
        beneath: Store,
        kept: frozenset[str],
        edited: frozenset[str],
        lacking: frozenset[str] = frozenset(),
    ) -> None:
        super().__init__(repository, commit, repository, beneath, kept)
        self.edited, self._lacking = edited, lacking
        self.unread_submodules: set[str] = set()  # Changed, with one commit not in the clone.

    def __reduce__(self) -> tuple[Any, ...]:
        files = self._kept, self.edited, self._lacking
        return Base, (self._repository, self._commit, self._beneath, *files)

    @property
    def working_tree(self) -> Store:
        """The other side of the comparison."""
        beneath = self._beneath
        return beneath.working_tree if isinstance(beneath, Base) else beneath

    @cached_property
    def _folders(self) -> dict[str, dict[str, GitObject]]:
        """The commit's files, except those that a partial clone lacks, which would seem deleted."""
        folders = super()._folders
        if not self._lacking:
            return folders
        return {
            folder: {
                name: found
                for name, found in objects.items()
                if os.path.join(folder, name) not in self._lacking
            }
            for folder, objects in folders.items()
        }

    def gaps(self, paths: Collection[str]) -> list[Notice]:
        """Returns a notice if a partial clone lacks files under these paths."""
        folders = list(map(self.real_path, paths))
        lacking = [path for path in self._lacking if any(is_within(path, f) for f in folders)]
        message = (
            f"this partial clone lacks {len(lacking)} of the files outside its sparse checkout, "
            "such as this one, so they are not compared; `git sparse-checkout add` fetches them"
        )
        return [Notice(display_path(min(lacking)), 1, message)] if lacking else []

    def read_bytes(self, path: str, limit: int = limits.FILE_BYTES) -> bytes:
        if (real := self.real_path(path)) not in self.edited:
            with suppress(InputError):
                return self._beneath.read_bytes(real, limit)
        stored = super().read_bytes(path, limit)
        with suppress(InputError):
            is_now_crlf = b"\r\n" in self._beneath.read_bytes(real, limit)
            if is_now_crlf and b"\r\n" not in stored and self._converts_line_ends(real):
                return stored.replace(b"\n", b"\r\n")
        return stored

    def _converts_line_ends(self, path: str) -> bool:
        """Whether git converts the file's line endings on checkout, so CRLF is not an edit."""
        setting = git.ask(self._repository, "config", "core.autocrlf") or ""
        listed = git.ask(self._repository, "ls-files", "--eol", "--", path) or ""
        is_on = setting.strip().lower() in ("true", "input") and "attr/-text" not in listed
        return is_on or "attr/text" in listed


def base_of(store: Store, path: str, revision: str, given: Collection[str]) -> Base:
    """Returns the old side. Files in `given` that git does not track are used on both sides."""
    if (repository := store.repository_of(store.real_path(path))) is None:
        raise UsageError(
            f"{display_path(os.path.abspath(path))} is not in a git repository, so there is "
            "nothing to compare it with; run `git init` and commit what is applied"
        )
    return _base_at(store, repository, _commit(repository, revision), given)


def _base_at(store: Store, repository: str, commit: str, given: Collection[str]) -> Base:
    """Returns the old side at a commit, with each submodule at the commit recorded there."""
    tracked = git.ask(repository, "diff-index", "--name-only", "--no-renames", "-z", commit, "--")
    untracked = git.ask(repository, "ls-files", "-zo", "--exclude-standard")
    if tracked is None or untracked is None:
        raise UsageError(f"git cannot compare the working tree with {commit[:12]}")
    names = filter(None, (tracked + untracked).split("\0"))
    edited = frozenset(os.path.normpath(os.path.join(repository, name)) for name in names)
    kept = store.ignored(repository) | set(map(store.real_path, given))
    marked = unwatched(store, repository)
    if marked.left_out:
        store = WholeCheckout(repository, store, marked.left_out)
    unread: set[str] = set()
    for folder, recorded in _submodules(repository, commit, edited, store):
        if store.repository_of(folder) == folder and git.commit_of(folder, recorded):
            store = inner = _base_at(store, folder, recorded, given)
            edited, unread = edited - {folder} | inner.edited, unread | inner.unread_submodules
        else:
            unread.add(folder)
    base = Base(repository, commit, store, kept, edited | marked.may_be_edited, marked.lacking)
    base.unread_submodules = unread
    return base


def _submodules(
    repository: str, commit: str, edited: Collection[str], store: Store
) -> Iterator[tuple[str, str]]:
    """Yields each changed submodule and its old commit. Git lists no other folder as edited."""
    for folder in sorted(filter(store.is_folder, edited)):
        entry = (git.ask(repository, "ls-tree", commit, "--", folder) or "").split()
        if entry[1:2] == ["commit"]:
            yield folder, entry[2]


def _commit(repository: str, revision: str) -> str:
    def is_shallow() -> bool:
        return git.ask(repository, "rev-parse", "--is-shallow-repository") == "true\n"

    if (commit := git.commit_of(repository, revision)) is None:
        if git.ask(repository, "rev-parse", "--git-dir") is None:
            raise UsageError(
                "git is not installed, or refuses this repository; `git status` says why"
            )
        if revision == "HEAD":
            raise UsageError("this repository has no commit yet; commit what is applied first")
        if git.commit_of(repository, f"origin/{revision}"):
            raise UsageError(f"{revision} is not a local branch; use `--base origin/{revision}`")
        if not revision or revision.startswith("-") or ".." in revision:
            raise UsageError("--base takes one branch, tag or commit, as in `--base origin/main`")
        branch = revision.removeprefix("origin/")
        cure = (
            f"if it is a branch, run `git fetch origin {branch}:refs/remotes/origin/{branch}` "
            f"and use `--base origin/{branch}`"
        )
        is_branch = not set("~^") & set(revision)
        if is_shallow():
            raise UsageError(
                f"{revision} is not in this shallow clone; {_DEEPEN}" + f"; {cure}" * is_branch
            )
        cure = cure if is_branch else "`git log --oneline` shows how far the history goes"
        raise UsageError(f"{revision} is not a revision in this repository; {cure}")
    if revision == "HEAD":
        return commit
    name = (
        git.ask(
            repository,
            "rev-parse",
            "--symbolic-full-name",
            "--verify",
            "--quiet",
            "--end-of-options",
            revision,
        )
        or ""
    )
    if not name.startswith(("refs/heads/", "refs/remotes/")):
        return commit
    if shared := git.ask(repository, "merge-base", commit, "HEAD"):
        return shared.strip()
    if is_shallow():
        raise UsageError(
            f"this shallow clone does not reach the merge base of {revision} and HEAD; {_DEEPEN}"
        )
    raise UsageError(
        f"{revision} and HEAD share no history; use `--base {commit[:12]}` to compare with its tip"
    )
