"""The language server as a process, through pytest-lsp's client with real editors' capabilities."""

import asyncio
import json
import re
import shutil
import subprocess
import sys

import pytest
import pytest_lsp
from lsprotocol import types
from support import module

from eksnglint.config.settings import Options
from eksnglint.server.buffers import Buffers

pytestmark = pytest.mark.asyncio

SIZED = 'ami_type = "AL2023_x86_64_STANDARD"\ndisk_size = {}'
WRAPPED = 'variable "size" {}\n' + module(SIZED.format("var.size"))


class Editor:
    def __init__(self, client, project):
        self.client, self.project, self.texts, self.version = client, project, {}, 0

    def uri(self, name):
        return (self.project.folder / name).as_uri()

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    async def type(self, name, text):
        self.version += 1
        if name in self.texts:
            document = types.VersionedTextDocumentIdentifier(self.version, self.uri(name))
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(
                types.DidChangeTextDocumentParams(document, [change])
            )
        else:
            item = types.TextDocumentItem(self.uri(name), "terraform", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text
        await self.answer_for(name)

    async def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(name)))
        await self.answer_for(name)

    async def answer_for(self, name):
        self.client.diagnostics.pop(self.uri(name), None)
        async with asyncio.timeout(60):
            while self.uri(name) not in self.client.diagnostics:
                await asyncio.sleep(0.002)

    def diagnostics(self, name):
        every = self.client.diagnostics.get(self.uri(name), [])
        return [one for one in every if one.code != "unencrypted-data-volume"]

    def codes(self, name):
        return [one.code for one in self.diagnostics(name)]

    async def actions(self, name, code):
        (diagnostic,) = [one for one in self.diagnostics(name) if one.code == code]
        context = types.CodeActionContext([diagnostic])
        params = types.CodeActionParams(self.identifier(name), diagnostic.range, context)
        every = await self.client.text_document_code_action_async(params)
        return [one for one in every if one.diagnostics[0].code == code]

    def after(self, action, name):
        """The text once the action is applied, counting in UTF-16 as the protocol does."""
        text = self.texts.get(name) or self.project.read(name).removeprefix("\ufeff")
        lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
        units = b"".join(lines)

        def offset(position):
            return sum(map(len, lines[: position.line])) + 2 * position.character

        for edit in reversed(action.edit.changes[self.uri(name)]):
            new = edit.new_text.encode("utf-16-le")
            units = units[: offset(edit.range.start)] + new + units[offset(edit.range.end) :]
        return units.decode("utf-16-le")

    async def hover(self, name, line):
        params = types.HoverParams(self.identifier(name), types.Position(line - 1, 5))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value


@pytest_lsp.fixture(
    config=pytest_lsp.ClientServerConfig([sys.executable, "-m", "eksnglint", "server", "--stdio"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    yield
    await lsp_client.shutdown_session()


async def start(client, project, encoding="utf-16"):
    capabilities = pytest_lsp.client_capabilities("neovim")
    capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
    root = project.folder.as_uri()
    await client.initialize_session(types.InitializeParams(capabilities, root_uri=root))
    return Editor(client, project)


async def test_unsaved_text_is_diagnosed_in_every_file_that_it_affects(client, project):
    editor = await start(client, project.write({"main.tf": WRAPPED}))
    await editor.type("terraform.tfvars", "size = 80\n")  # It is not on disk yet.
    (found,) = editor.diagnostics("terraform.tfvars")
    assert (found.code, found.severity) == ("disk-size-ignored", types.DiagnosticSeverity.Error)
    assert found.related_information[0].location.uri == editor.uri("main.tf")

    await editor.type("main.tf", WRAPPED.replace("disk_size", "max_size"))
    assert editor.codes("terraform.tfvars") == []
    await editor.close("main.tf")
    assert editor.codes("terraform.tfvars") == ["disk-size-ignored"]
    await editor.type("main.tf", "")
    assert editor.codes("terraform.tfvars") == []

    await editor.close("main.tf")
    project.write({".eksnglint.yaml": "ignore: [disk-size-ignored]\n"})
    client.text_document_did_save(
        types.DidSaveTextDocumentParams(editor.identifier("terraform.tfvars"))
    )
    await editor.answer_for("terraform.tfvars")
    assert editor.codes("terraform.tfvars") == []
    await editor.type(".eksnglint.yaml", "ignore: [")
    assert "unreadable" in editor.codes(".eksnglint.yaml")
    await editor.type(".eksnglint.yaml", "ignore: []")
    assert editor.codes("terraform.tfvars") == ["disk-size-ignored"]


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
async def test_columns_count_as_the_editor_does(client, project, encoding, width):
    editor = await start(client, project, encoding)
    text = module("").replace("main = {", 'main = { labels = { a = "é日😀" }, disk_size = 80,')
    await editor.type("main.tf", "# a form feed \f ends no line\n" + text)
    (found,) = editor.diagnostics("main.tf")
    column = len('    main = { labels = { a = "" }, ') + width
    assert found.range == types.Range(
        types.Position(6, column), types.Position(6, column + len("disk_size = 80"))
    )


async def test_a_file_keeps_the_address_that_it_was_opened_by(client, project):
    editor = await start(client, project.write({"live/main.tf": ""}))
    (project.folder / "é + 100%").symlink_to("live")
    await editor.type("é + 100%/main.tf", module(SIZED.format(80)))
    assert editor.codes("é + 100%/main.tf") == ["disk-size-ignored"]


async def test_half_typed_text_never_ends_it(client, project):
    editor = await start(client, project)
    text = module(SIZED.format(80) + '\npre_bootstrap_user_data = <<-SH\n  echo "${1}\ud800"\nSH')
    for end in range(0, len(text), 7):
        await editor.type("main.tf", text[:end])
        assert "terraform-aws-modules/eks" not in text[:end] or "unreadable" in editor.codes(
            "main.tf"
        )
        assert "bug" not in str(editor.diagnostics("main.tf"))
    assert await editor.hover("main.tf", 6) is None
    scratch = types.TextDocumentItem("untitled:1", "terraform", 1, text)
    client.text_document_did_open(types.DidOpenTextDocumentParams(scratch))
    await editor.type("main.tf", text)
    assert "disk-size-ignored" in editor.codes("main.tf")
    assert client.messages == []

    shutil.rmtree(project.folder)
    await editor.type("main.tf", text.replace("disk_size", "max_size"))
    assert "disk-size-ignored" not in editor.codes("main.tf")


async def test_a_fix_is_what_the_command_would_write(client, project):
    saved = "\ufeff# 😀\r\n" + WRAPPED.replace("\n", "\r\n").rstrip()
    editor = await start(client, project.write({"main.tf": saved}))
    await editor.type("terraform.tfvars", "size = 80\n")
    fix, _ = await editor.actions("terraform.tfvars", "disk-size-ignored")
    assert fix.is_preferred
    assert fix.title.endswith("(applying this rolls the group's nodes)")
    offered = editor.after(fix, "main.tf")
    assert project.read("main.tf") == saved
    project.write({"terraform.tfvars": "size = 80\n"}).run("--fix")
    assert project.read("main.tf") == "\ufeff" + offered != saved


async def test_a_fix_that_another_environment_refuses_is_not_offered(client, project):
    editor = await start(client, project.write({"main.tf": WRAPPED, "dev.tfvars": "size = 8\n"}))
    await editor.type("prod.tfvars", "size = 80\n")
    (action,) = await editor.actions("prod.tfvars", "disk-size-ignored")
    await editor.type("prod.tfvars", editor.after(action, "prod.tfvars"))
    assert editor.texts["prod.tfvars"] == "# eksnglint: ignore[disk-size-ignored]\nsize = 80\n"
    assert editor.codes("prod.tfvars") == []


async def test_a_suppression_stays_out_of_user_data(client, project):
    toml = "bootstrap_extra_args = <<-TOML\n  [settings.kubernetes]\n  maxPods = 1\nTOML"
    editor = await start(client, project)
    await editor.type("main.tf", module(f'ami_type = "BOTTLEROCKET_x86_64"\n{toml}'))
    *_, action = await editor.actions("main.tf", "bottlerocket-unknown-setting")
    await editor.type("main.tf", editor.after(action, "main.tf"))
    assert editor.codes("main.tf") == []
    assert editor.texts["main.tf"].index("eksnglint") < editor.texts["main.tf"].index("<<-")


async def test_hover_says_what_the_nodes_get(client, project):
    secret = 'variable "token" {\n  default   = "hunter2"\n  sensitive = true\n}\n'
    editor = await start(client, project.write({"variables.tf": secret}))
    labels = '\nlabels = { a = "```", b = var.token }'
    await editor.type("main.tf", module(SIZED.format(80) + labels))
    page = await editor.hover("main.tf", 6)
    assert page.startswith('````text\nmodule.eks, group "main"')
    assert ["data_volume.size_gib", "20"] in [row.split()[:2] for row in page.splitlines()]
    assert "hunter2" not in page
    assert await editor.hover("main.tf", 8) == page
    assert await editor.hover("main.tf", 4) is None


async def test_an_environment_that_no_root_has_is_said(project):
    project.write({"main.tf": WRAPPED, "prod.tfvars": "size = 80"})
    buffers = Buffers(Options(environment="prdo"))
    buffers.edit(str(project.folder / "main.tf"), WRAPPED.encode())
    buffers.lint_waiting()
    (error,) = buffers.problems().errors
    assert "no root has an environment 'prdo'" in error.message


async def test_a_branch_switch_refreshes_an_editor_that_watches_nothing(client, project):
    project.write({"main.tf": WRAPPED})
    for command in (["init", "-qb", "main"], ["add", "."], ["commit", "-m", "a"]):
        project.git(*command)
    project.git("switch", "-c", "sized")
    project.write({"terraform.tfvars": "size = 80\n"}).git("add", ".")
    project.git("commit", "-m", "b")
    editor = await start(client, project)
    await editor.type("main.tf", WRAPPED)
    assert editor.codes("terraform.tfvars") == ["disk-size-ignored"]
    for branch, codes in (("main", []), ("sized", ["disk-size-ignored"])):
        project.git("switch", branch)
        await editor.answer_for("terraform.tfvars")
        assert editor.codes("terraform.tfvars") == codes


@pytest.mark.parametrize(
    ("name", "text", "is_read"),
    [
        ("live/terraform.tfvars", "size = 90\n", True),
        ("live/new.auto.tfvars", "size = 90\n", True),
        (".eksnglint.yaml", "ignore: [disk-size-ignored]\n", True),
        ("accepted.json", '{"version": 1,  "findings": []}', True),
        ("notes.md", "after", False),
    ],
)
async def test_only_a_change_to_what_was_read_is_linted(project, name, text, is_read):
    project.write(
        {
            "live/terraform.tfvars": "size = 80\n",
            ".eksnglint.yaml": "baseline: accepted.json\n",
            "accepted.json": '{"version": 1, "findings": []}',
            "notes.md": "before",
        }
    )
    buffers = Buffers(Options())
    buffers.edit(str(project.folder / "live/main.tf"), WRAPPED.encode())
    buffers.lint_waiting()
    project.write({name: text})
    for expected in (is_read, False):
        buffers.look_at_disk()
        assert buffers.lint_waiting() == expected


def exchange(*messages):
    """The server's exit code and messages, when these are sent to it in one go."""
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    command = [sys.executable, "-m", "eksnglint", "server"]
    ended = subprocess.run(command, input=sent, capture_output=True, timeout=120)
    bodies = re.split(rb"Content-Length: .*?\r\n\r\n", ended.stdout, flags=re.S)[1:]
    return ended.returncode, list(map(json.loads, bodies))


async def test_a_request_out_of_turn_gets_the_protocols_error(project):
    document = {"uri": (project.folder / "main.tf").as_uri()}
    position = {"textDocument": document, "position": {"line": 0, "character": 0}}
    hover = {"method": "textDocument/hover", "params": position}
    item = {**document, "languageId": "terraform", "version": 1, "text": WRAPPED}
    opened = {"method": "textDocument/didOpen", "params": {"textDocument": item}}
    initialize = {"method": "initialize", "params": {"capabilities": {}}}
    code, answers = exchange(
        {"id": 1, **hover},
        opened,
        {"id": 2, **initialize},
        {"id": 3, **initialize},
        {"id": 4, **hover},
        {"id": 5, **hover, "params": {}},
        {"id": 6, "method": "shutdown"},
        {"id": 7, **hover},
        opened,
        {"method": "exit"},
    )
    errors = {
        answer["id"]: answer.get("error", {}).get("code") for answer in answers if "id" in answer
    }
    assert errors == {1: -32002, 2: None, 3: -32600, 4: None, 5: -32602, 6: None, 7: -32600}
    assert (code, "publishDiagnostics" in str(answers)) == (0, False)


@pytest.mark.parametrize("is_able", [True, False])
async def test_an_editor_that_can_watch_files_is_asked_to(project, is_able):
    capabilities = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": is_able}}}
    _, answers = exchange(
        {"id": 1, "method": "initialize", "params": {"capabilities": capabilities}},
        {"method": "initialized", "params": {}},
    )
    asked = [
        (registration["method"], registration["registerOptions"]["watchers"])
        for answer in answers
        if answer.get("method") == "client/registerCapability"
        for registration in answer["params"]["registrations"]
    ]
    assert asked == [("workspace/didChangeWatchedFiles", [{"globPattern": "**/*"}])] * is_able
