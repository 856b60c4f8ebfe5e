"""Says where a remote module's code lies. Nothing is downloaded."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from eksnglint.model import constraint
from eksnglint.model.span import InputError, display_path
from eksnglint.workspace import addresses, git
from eksnglint.workspace.addresses import Address
from eksnglint.workspace.files import Files
from eksnglint.workspace.store import is_within

TERRAGRUNT_CACHE = ".terragrunt-cache"


class ModuleSettings(NamedTuple):
    """What the user has said about remote modules."""

    forks: Mapping[str, str | None] = {}  # The upstream release that each source behaves as.
    paths: Mapping[str, str] = {}  # The folder that holds each source.
    data_dir: str = ""  # TF_DATA_DIR.


class Installed(NamedTuple):
    """One module as `init` left it."""

    source: str
    version: str
    folder: str


class Missing(NamedTuple):
    cause: str
    remedy: str = ""  # Empty if running `init` would fix it.


class Resolver:
    """Looks in a mapped folder, then in what `init` left, then in this repository at the ref."""

    def __init__(self, files: Files, settings: ModuleSettings, root: str) -> None:
        self._files, self.settings = files, settings
        self._mapped = {
            addresses.parse(source): folder for source, folder in settings.paths.items()
        }
        self._installed: dict[str, dict[str, Installed]] = {}
        self._revisions: dict[tuple[str, str], str | None] = {}
        for folder in self._mapped.values():
            if not is_within(root, folder):  # If the root is inside it, it is the user's own code.
                files.admit_fetched(folder)

    def find(
        self, source: str, version: str = "", installed: Installed | None = None
    ) -> str | Missing:
        """The folder of a call's code. `installed` is what `init` left under the call's name."""
        address = addresses.parse(source)
        if folder := self.mapped(source):
            if self._files.store.is_folder(folder):
                return folder
            return Missing(
                f"its folder {display_path(folder)} does not exist", "check it out there"
            )
        if (
            installed
            and _is_current(installed, address, version)
            and self._files.store.is_folder(installed.folder)
        ):
            return installed.folder
        if found := self._in_this_repository(address):
            return found
        if installed:
            return Missing("the installed copy is of another source or version")
        return Missing("its code is not installed")

    def may_find(self, source: str) -> bool:
        """Whether its code is at hand even without `init`."""
        return isinstance(self.find(source), str)

    def mapped(self, source: str) -> str | None:
        address = addresses.parse(source) if self._mapped else None
        for known in sorted(self._mapped, key=lambda address: -len(address.folder)):
            if (
                address
                and known.identity == address.identity
                and is_within(f"/{address.folder}", f"/{known.folder}")
            ):
                inside = address.folder.removeprefix(known.folder).lstrip("/")
                return self._files.store.real_path(os.path.join(self._mapped[known], inside))
        return None

    def installed(self, working_folders: Sequence[str]) -> dict[str, Installed]:
        """Returns the installed modules, keyed by their call names joined with dots."""
        for folder in working_folders:
            if folder not in self._installed:
                self._installed[folder] = dict(self._listed_in(folder))
        return {
            key: installed
            for folder in working_folders
            for key, installed in self._installed[folder].items()
        }

    def _listed_in(self, root: str) -> Iterator[tuple[str, Installed]]:
        store = self._files.store
        modules = os.path.join(root, self.settings.data_dir or ".terraform", "modules")
        listing = os.path.join(modules, "modules.json")
        # Only TF_DATA_DIR may point outside the repository, and modules.json only within its
        # folder.
        if not store.is_file(listing) or not (
            self.settings.data_dir or self._files.contains(modules)
        ):
            return
        self._files.admit_fetched(modules := store.real_path(modules))
        if is_within(root, modules):  # An absolute TF_DATA_DIR leads from each module to itself.
            return
        with suppress(InputError, ValueError, KeyError, TypeError, RecursionError):
            for entry in json.loads(store.read_bytes(listing))["Modules"]:
                key, source, written = (
                    str(entry.get(name, "")) for name in ("Key", "Source", "Dir")
                )
                folder = store.real_path(os.path.join(root, written))
                if key and not addresses.is_local(source):
                    yield (
                        key,
                        Installed(
                            source,
                            str(entry.get("Version", "")),
                            folder if is_within(folder, modules) else "",
                        ),
                    )

    def terragrunt_copies(self, unit: str) -> list[str]:
        """The packages that Terragrunt has laid out for a unit."""
        store, cache = self._files.store, os.path.join(unit, TERRAGRUNT_CACHE)
        copies = [
            os.path.join(cache, outer.name, inner.name)
            for outer in store.readable_entries(cache)
            for inner in store.readable_entries(os.path.join(cache, outer.name))
        ]
        return sorted(filter(self._files.contains, copies))

    def installed_by_terragrunt(self, unit: str, source: str) -> Installed | None:
        """Returns Terragrunt's cached copy of a source.

        Its folder is named by a hash of the source, and its version file holds a hash of the query.
        """
        address, copies = addresses.parse(source), self.terragrunt_copies(unit)
        names = {_terragrunt_hash(url) for url in _canonical_urls(address)} if copies else set()
        for copy in copies:
            stamp = self._files.store.peek(os.path.join(copy, ".terragrunt-source-version"))
            if os.path.basename(copy) in names and stamp == _terragrunt_hash(
                _encoded(address.query)
            ):
                self._files.admit_fetched(copy := self._files.store.real_path(copy))
                return Installed(source, "", os.path.normpath(os.path.join(copy, address.folder)))
        return Installed("", "", "") if copies else None

    @cached_property
    def _remotes(self) -> dict[str, str]:
        """The names of the git remotes, by the identity of their URLs."""
        question = self._repository, "config", "--get-regexp", r"^remote\..*\.url$"
        # Each job has a resolver of its own, and need not start git again.
        listed = self._repository and self._files.memo.once(question, lambda: git.ask(*question))
        found = re.findall(r"(?m)^remote\.(\S+)\.url (.+)$", listed or "")
        return {addresses.parse(url).identity: name for name, url in reversed(found)}

    @property
    def _repository(self) -> str:
        return self._files.boundary if self._files.is_repository else ""

    def is_this_repository(self, address: Address) -> bool:
        return address.identity in self._remotes

    def _in_this_repository(self, address: Address) -> str | Missing | None:
        is_git = ":" in address.package or "." in address.package.partition("/")[0]
        if not is_git or (remote := self._remotes.get(address.identity)) is None:
            return None
        if (remote, address.ref) not in self._revisions:
            self._revisions[remote, address.ref] = self._mount(remote, address.ref)
        if (top := self._revisions[remote, address.ref]) is None:
            return Missing(
                f"it is this repository at {address.ref}, which this clone lacks",
                f"run `git fetch --tags {remote}` (in a shallow clone, with --unshallow)",
            )
        folder = os.path.normpath(os.path.join(top, address.folder))
        if not self._files.store.is_folder(folder):
            return Missing(
                f"this repository has no {address.folder} at {address.ref or 'HEAD'}",
                "correct the source",
            )
        return folder

    def _mount(self, remote: str, ref: str) -> str | None:
        tried = (
            [f"refs/tags/{ref}", f"refs/remotes/{remote}/{ref}", ref]
            if ref
            else [f"refs/remotes/{remote}/HEAD", "HEAD"]
        )
        is_plain = re.fullmatch(r"[\w.+/-]*", ref) and ".." not in ref
        commits = (git.commit_of(self._repository, name) for name in tried if is_plain)
        if (commit := next(filter(None, commits), None)) is None:
            return None
        return self._files.mount(commit, "@" + (ref or "HEAD").replace("/", "-"))


def local_module(source: str, folder: str, files: Files) -> str | Missing:
    if not files.may_read(folder):
        if files.is_repository:
            return Missing(
                "it is outside the repository",
                f"pass --module-path {source}={display_path(folder)}",
            )
        return Missing(
            "it is outside the working directory", "run eksnglint from a folder that holds both"
        )
    if not files.store.is_folder(folder):
        return Missing(
            "its folder does not exist", "check it out, as with `git submodule update --init`"
        )
    return folder


def _is_current(installed: Installed, address: Address, version: str) -> bool:
    theirs = addresses.parse(installed.source)
    is_same = (theirs.identity, theirs.folder, theirs.ref) == (
        address.identity,
        address.folder,
        address.ref,
    )
    return is_same and (not version or constraint.allows(version, installed.version))


def _canonical_urls(address: Address) -> set[str]:
    """The forms that Terragrunt may have given a package before it hashed it."""
    bare = re.sub(r"^(?:git::)?(?:https?://)?", "", address.package).rstrip("/")
    over_ssh = re.sub(r"^([^/@]+@[^/:]+):", r"ssh://\1/", bare)
    over_https = f"https://{bare.removesuffix('.git')}.git"
    return {address.package, f"git::{over_ssh}", f"git::{over_https}"}


def _encoded(query: str) -> str:
    from urllib.parse import parse_qsl, urlencode

    return urlencode(sorted(parse_qsl(query, keep_blank_values=True)))


def _terragrunt_hash(text: str) -> str:
    import base64
    import hashlib

    digest = hashlib.sha1(text.encode(errors="replace"), usedforsecurity=False).digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")
