"""A module's `source`, taken apart."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache
from typing import NamedTuple

_FOLDER = re.compile(r"(?<![:/])//")
_REF = r"(?:^|&)(?:ref|version)=([^&]+)"
_ON_GITHUB = r"(github\.com/[^/]+/[^/]+)/(.*)"
_ARCHIVE = r"(.*github\.com/[^/]+/[^/]+)/archive/(?:refs/\w+/)?(.+)\.(?:zip|tar\.gz)"
_CODELOAD = r".*codeload\.(github\.com/[^/]+/[^/]+)/(?:zip|tar\.gz)/(?:refs/\w+/)?(.+)"
_TRANSPORT = re.compile(r"(?:\w+::)*(?:\w+://)?/?(?:[^/@]*@)?")
_PUBLIC_REGISTRY = re.compile(r"registry\.(?:terraform\.io|opentofu\.org)/")


class Address(NamedTuple):
    package: str  # The repository, archive or registry module, as written.
    folder: str  # Inside the package.
    ref: str  # A git ref, or the version that the address itself gives.
    query: str

    @property
    def identity(self) -> str:
        """A name that is the same however the package's address is written."""
        bare = _TRANSPORT.sub("", self.package, count=1).lower().rstrip("/").removesuffix(".git")
        return _PUBLIC_REGISTRY.sub("", re.sub(r":(?:\d+/)?", "/", bare, count=1), count=1)

    @property
    def shown(self) -> str:
        """The package, less any credentials."""
        return re.sub(r"(?<=://)(?!git@)[^/@]*@", "", self.package)


def is_local(source: str) -> bool:
    return source.startswith(("./", "../")) or source in (".", "..")


@lru_cache(maxsize=1024)
def parse(source: str) -> Address:
    location, _, query = source.partition("?")
    query, _, late_folder = query.partition("//")
    package, *folders = _FOLDER.split(location, maxsplit=1)
    folder = "".join(folders) or late_folder
    ref = found[1] if (found := re.search(_REF, query)) else ""
    if archive := re.fullmatch(_ARCHIVE, package) or re.fullmatch(_CODELOAD, package):
        # An archive holds one folder, named after the release.
        package, ref, folder = archive[1], archive[2], folder.partition("/")[2]
    elif shorthand := re.fullmatch(_ON_GITHUB, package):
        package, folder = shorthand[1], f"{shorthand[2]}/{folder}"
    return Address(package, posixpath.normpath("/" + folder.lstrip("/"))[1:], ref, query)
