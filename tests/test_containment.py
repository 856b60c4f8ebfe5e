"""Nothing outside the tree is read or changed, and nothing secret is printed."""

import json
import subprocess
import sys

import pytest
from support import module

from eksnglint.report import FORMATS

EVERY_OUTPUT = [
    *(["check", "--format", format] for format in FORMATS),
    ["check", "--diff"],
    ["show"],
    ["show", "--format", "json"],
]


def printed(project, *arguments):
    return "".join(project.run(*command, *arguments).output for command in EVERY_OUTPUT)


@pytest.mark.parametrize(
    "expression",
    [
        'file("../outside.txt")',
        'templatefile("../outside.txt", {})',
        'file("link.txt")',
        'file("OUTSIDE")',
    ],
)
def test_files_outside_the_tree_are_not_read(project, expression):
    outside = project.folder.parent / "outside.txt"
    outside.write_text("private-words")
    (project.folder / "link.txt").symlink_to(outside)
    project.write(
        {
            "main.tf": module(
                f"pre_bootstrap_user_data = {expression.replace('OUTSIDE', str(outside))}"
            )
        }
    )
    assert "private-words" not in printed(project)
    assert any(
        "outside the repository" in notice["message"] for notice in project.check()["unchecked"]
    )


def test_the_repository_is_the_boundary_when_there_is_one(project, monkeypatch):
    project.write(
        {
            "live/main.tf": 'module "a" {\n  source = "../wrapper"\n}\n',
            "wrapper/main.tf": module(""),
        }
    )
    assert len(project.show("live")["groups"]) == 1
    monkeypatch.chdir("live")
    report = project.show()
    assert (report["groups"], len(report["unchecked"])) == ([], 1)
    project.git("init")
    assert len(project.show()["groups"]) == 1


@pytest.mark.parametrize("in_git", [False, True])
def test_fix_does_not_follow_a_link_out_of_the_tree(project, in_git):
    outside = project.folder.parent / "outside.tf"
    outside.write_text(module("disk_size = 100"))
    (project.folder / "main.tf").symlink_to(outside)
    if in_git:
        project.git("init")
    assert project.check("--fix")["fixed"] == []
    assert outside.read_text() == module("disk_size = 100")
    assert bool(project.show()["groups"]) != in_git


SENSITIVE = 'variable "word" {\n  sensitive = true\n}\nvariable "size" {}\n'
USES_IT = module(
    'disk_size = var.size\nname = var.word\npre_bootstrap_user_data = "login ${var.word}"'
)


@pytest.mark.parametrize(
    "files",
    [
        {
            "main.tf": SENSITIVE + USES_IT,
            "terraform.tfvars.json": '{"word": "swordfish", "size": 80}',
        },
        {
            "main.tf": SENSITIVE + module("disk_size = var.size"),
            "terraform.tfvars.json": '{"word": "swordfish", "size": 80}',
        },
        {
            "main.tf": 'module "a" {\n  source = "./m"\n  word = "swordfish"\n  size = 80\n}\n',
            "m/main.tf": SENSITIVE + USES_IT,
        },
        {
            "main.tf": 'locals {\n  w = "swordfish"\n  g = { disk_size = 80 }\n}\n'
            'module "a" {\n  source = "./m"\n  word = local.w\n  size = local.g\n}\n',
            "m/main.tf": SENSITIVE + module("").replace("{\n\n    }", "var.size"),
        },
        {"main.tf": module('disk_size = 80\npre_bootstrap_user_data = sensitive("swordfish")')},
        {
            "main.tf": module(
                'pre_bootstrap_user_data = "export API_TOKEN=swordfish"\ndisk_size = 80'
            )
        },
    ],
)
def test_secrets_are_in_no_output(project, files):
    output = printed(project.write(files))
    assert "disk_size = 80 has no effect" in output
    assert "swordfish" not in output


def test_a_sensitive_value_from_the_command_line_is_in_no_output(project):
    output = printed(project.write({"main.tf": SENSITIVE + USES_IT}), "--var", "word=swordfish")
    output += project.run(
        "show", "--format=json", "--show-user-data", "--var=word=swordfish"
    ).output
    assert "login" in output
    assert "swordfish" not in output


def test_control_characters_do_not_reach_the_terminal(project):
    project.write(
        {"a\x1b[2J/main.tf": module("disk_size = 80 # \x1b]0;x\x07\u202e", name='"b\\u001b[2J\\r"')}
    )
    output = "".join(
        project.run(*command).output for command in EVERY_OUTPUT if "--diff" not in command
    )
    assert "b\\x1b[2J" in output
    assert not set(output) & {"\x1b", "\x07", "\r", "\u202e"}


def opening(path):
    """What an editor sends to have a file checked."""
    document = {"uri": path.as_uri(), "languageId": "", "version": 1, "text": path.read_text()}
    at = {"textDocument": document, "position": {"line": 5, "character": 5}}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 2, "method": "textDocument/hover", "params": at},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0"} | message) for message in messages]
    return "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)


@pytest.mark.parametrize("command", ["check", "diff", "upgrade --to 21 --diff", "server"])
def test_no_socket_is_opened_and_nothing_but_git_is_run(project, command):
    project.write({"main.tf": module("")})
    for arguments in (["init"], ["add", "."], ["commit", "-m", "before"]):
        project.git(*arguments)
    project.write({"main.tf": module("disk_size = 80")})
    marker = project.folder / "ran"
    project.git("config", "core.fsmonitor", f"touch {marker}")
    watcher = (
        "import sys\n"
        "def watch(event, arguments):\n"
        "    if event.startswith(('socket.', 'subprocess.', 'os.exec', 'os.system')):\n"
        "        print('seen', event, arguments[0], file=sys.stderr)\n"
        "sys.addaudithook(watch)\n"
        "from eksnglint.cli import main\n"
        f"main({command.split()})\n"
    )
    said = opening(project.folder / "main.tf")
    done = subprocess.run(
        [sys.executable, "-c", watcher], input=said, capture_output=True, text=True
    )
    seen = {line for line in done.stderr.splitlines() if line.startswith("seen")}
    assert seen == {"seen subprocess.Popen git"}
    assert "main.tf" in done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    assert not marker.exists()
