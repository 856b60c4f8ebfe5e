"""Formats findings. Each format is a module with `render`, imported only when it is asked for."""

from importlib import import_module

from eksnglint.model.finding import CheckResult

FORMATS = ("text", "concise", "json", "sarif", "github", "gitlab", "junit", "markdown")


def render(format: str, result: CheckResult) -> str:
    return str(import_module(f"eksnglint.report.{format}").render(result))
