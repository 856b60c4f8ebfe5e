"""Answers an editor's messages."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.workspace import TextDocument

from eksnglint.config.settings import Options
from eksnglint.engine.guard import guarded
from eksnglint.model.finding import Finding
from eksnglint.model.span import Notice, UsageError, display_path
from eksnglint.server import diagnostics, hover, transport
from eksnglint.server.buffers import Buffers
from eksnglint.server.documents import Documents, path_of
from eksnglint.server.lifecycle import StrictProtocol
from eksnglint.server.offers import Offer, offers
from eksnglint.version import __version__

_QUICK_FIX = types.CodeActionKind.QuickFix
_HOLDS_NO_PROJECT = os.path.dirname(__file__)


class Server(LanguageServer):
    protocol: StrictProtocol

    def __init__(self, options: Options) -> None:
        # Ask for whole documents, because pygls counts lines differently when it applies partial
        # edits.
        super().__init__(
            "eksnglint", __version__, types.TextDocumentSyncKind.Full, protocol_cls=StrictProtocol
        )
        self.store, self.buffers = options.store, Buffers(options)
        self.folder = ""  # The workspace, or else the folder of the first file.
        self._published: dict[str, list[types.Diagnostic]] = {}
        self._changed: set[str] = set()
        self._offers: dict[Finding, list[Offer]] = {}  # Editors ask at each move of the cursor.

    def documents(self) -> Documents:
        return Documents(self.workspace, self.buffers.options.store)

    def _open_document(self, uri: str) -> TextDocument | None:
        # pygls stores documents under a different spelling of the URI.
        return next(
            (
                text_document
                for text_document in self.workspace.text_documents.values()
                if text_document.uri == uri
            ),
            None,
        )

    def update(self, uri: str) -> None:
        """Updates the buffers after the editor opens, changes or closes a document."""
        if path := path_of(uri, self.store):
            self.folder = self.folder or os.path.dirname(path)
            self._changed.add(uri)
            if document := self._open_document(uri):
                self.buffers.edit(path, document.source.encode(errors="replace"))
            else:
                self.buffers.close(path)

    def follow_disk(self) -> None:
        self.buffers.look_at_disk()
        self.publish()

    def publish(self) -> None:
        if not self.protocol.is_serving():
            return
        # Outside git, the working directory limits the search. It may be deleted or recreated.
        os.chdir(self.folder if self.store.is_folder(self.folder) else _HOLDS_NO_PROJECT)
        failures: list[Notice] = []
        with guarded(self.folder, failures, "checking the open files"):
            if self.buffers.lint_waiting() or self._changed:
                self._offers.clear()
                self._send(diagnostics.by_uri(self.buffers.problems(), self.documents()))
        for failure in failures:
            self._changed.clear()
            message = f"{failure.path}: {failure.message}"
            self.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))

    def _send(self, now: dict[str, list[types.Diagnostic]]) -> None:
        """Publishes the diagnostics that changed. Edited files are always published, and last."""
        others = sorted({*now, *self._published} - self._changed)
        for uri in (*others, *self._changed):
            if uri in self._changed or now.get(uri) != self._published.get(uri):
                document = self._open_document(uri)
                version = document.version if document else None
                self.text_document_publish_diagnostics(
                    types.PublishDiagnosticsParams(uri, now.get(uri, []), version)
                )
        self._published, self._changed = now, set()

    def offers_for(self, finding: Finding) -> list[Offer]:
        if finding not in self._offers:
            self._offers[finding] = offers(finding, self.buffers.options)
        return self._offers[finding]


def _enter_workspace(server: Server, _: types.InitializeParams) -> None:
    server.folder = server.workspace.root_path or ""


def _on_text(server: Server, params: Any) -> None:
    server.update(params.text_document.uri)


def _watch_files(server: Server, _: types.InitializedParams) -> None:
    """Asks the editor to watch all files, since a job may read any script or template."""
    workspace = server.client_capabilities.workspace
    watching = workspace.did_change_watched_files if workspace else None
    if watching and watching.dynamic_registration:
        files = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
        registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, files)
        server.client_register_capability(types.RegistrationParams([registration]))


def _on_save(server: Server, _: types.DidSaveTextDocumentParams) -> None:
    server.buffers.look_at_disk()  # Otherwise the save would be noticed again later.
    server.buffers.look_again()


def _on_disk(server: Server, _: types.DidChangeWatchedFilesParams) -> None:
    server.buffers.look_at_disk()


def _code_actions(server: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    path, kinds = path_of(params.text_document.uri, server.store), params.context.only
    if not path or (kinds and _QUICK_FIX not in kinds):
        return []
    server.publish()
    documents, lines = server.documents(), range(params.range.start.line, params.range.end.line + 1)
    return [
        types.CodeAction(
            offer.title,
            _QUICK_FIX,
            [diagnostics.of_finding(finding, documents)],
            offer.is_preferred,
            edit=types.WorkspaceEdit(
                {documents.uri(p): documents.edits(p, new) for p, new in offer.contents.items()}
            ),
        )
        for finding in server.buffers.problems().findings
        if finding.path == display_path(path) and finding.line - 1 in lines
        for offer in server.offers_for(finding)
    ]


def _hover(server: Server, params: types.HoverParams) -> types.Hover | None:
    server.publish()
    text = ""
    with suppress(UsageError):  # A diagnostic says what is wrong.
        if path := path_of(params.text_document.uri, server.store):
            lines = server.documents().lines(path)
            text = hover.describe(path, lines, params.position.line + 1, server.buffers.options)
    if not text:
        return None
    fence = "`" + max(re.findall("``+", text), key=len, default="``")
    return types.Hover(
        types.MarkupContent(types.MarkupKind.Markdown, f"{fence}text\n{text}{fence}")
    )


def serve(options: Options) -> None:
    server = Server(options)
    server.feature(types.INITIALIZE)(_enter_workspace)
    for method in ("didOpen", "didChange", "didClose"):
        server.feature(f"textDocument/{method}")(_on_text)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_on_save)
    server.feature(types.INITIALIZED)(_watch_files)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_on_disk)
    kinds = types.CodeActionOptions([_QUICK_FIX])
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION, kinds)(_code_actions)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    transport.serve(server, server.publish, server.follow_disk)
