"""Works out all the edits to one module call."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from eksnglint.data import upgrade as facts
from eksnglint.fix.insert import Splice
from eksnglint.fix.moved import after_block, moved_blocks
from eksnglint.fix.render import indent_at
from eksnglint.fix.splice import removal
from eksnglint.model.span import InputError, Span
from eksnglint.sources.eks_module.addons import move_before_compute
from eksnglint.upgrade import code, entries
from eksnglint.upgrade.calls import Call
from eksnglint.upgrade.code import Entry
from eksnglint.upgrade.collection import Rewrite
from eksnglint.upgrade.members import CNI, COLLECTIONS, every_member, union

_OF_AN_INSTANCE = re.compile(r"\b(?:each\.(?:key|value)|count\.index)\b")
_COMMENT_LINES = re.compile(r"(?m)(?:^[ \t]*(?:#|//).*\n)*\Z")
_WHY_LOCALS = (
    "# Module v21 has no *_defaults inputs, and changes some defaults for groups and add-ons.\n"
    "# These values keep the v20 behaviour. Changing one for a group may roll its nodes."
)
_WHY_MOVED = "# Under module v21, the network plugin has to be installed before the nodes."


class Edits:
    def __init__(self, call: Call, is_taken: Callable[[str], bool]) -> None:
        """`is_taken` says whether the calling module has, or is about to get, a local of a name."""
        self._call, self._is_taken = call, is_taken
        self._table = facts.inputs(call.table)
        self._step = (indent_at(call.entries[0].site.entry) if call.entries else "") or "  "
        self.locals: dict[str, str] = {}
        self._comments: dict[str, str] = {}
        self._moves_cni = False
        changes = self._of_submodule() if call.table != "cluster" else self._of_cluster()
        self.splices = [self._laid_out(*change) for change in changes]
        self.splices += [*self._locals_block(), *self._moved_block()]

    def _laid_out(self, span: Span, text: str) -> Splice:
        is_value = any(span == entry.value.span for entry in self._call.entries)
        has_new_lines = is_value and text.count("\n") != span.text.count("\n")
        return span, code.indented(text, span, self._step) if has_new_lines else text

    def _of_submodule(self) -> Iterator[Splice]:
        call = self._call
        members = [member for sighting in call.sightings for member in every_member(sighting)]
        needed = union([member.old_defaults() | member.extras() for member in members])
        for entry in call.entries:
            is_cidr = entry.name == "cluster_service_ipv4_cidr"
            if is_cidr and not call.entry("cluster_service_cidr"):
                yield from code.renaming(entry, "cluster_service_cidr")
            else:
                yield from entries.upgraded(self._table, entry, call.values(entry.name))
        missing = {name: value for name, value in needed.items() if not call.entry(name)}
        if call.body and call.source:
            yield from code.additions(call.body, missing)

    def _of_cluster(self) -> Iterator[Splice]:
        call, done = self._call, []
        for collection in COLLECTIONS:
            entry, defaults = (
                call.entry(collection.argument),
                call.entry(collection.defaults or "-"),
            )
            rewrite = Rewrite(call, collection, self._define)
            text = rewrite.text()
            if entry:
                yield from code.renaming(entry, self._table.renamed.get(entry.name))
                yield from (
                    [(entry.value.span, text)] if text not in (None, entry.value.span.text) else []
                )
                self._moves_cni |= collection.table == "addon" and CNI in rewrite.extras
            if defaults:
                yield self._moved_away(defaults)
            done += [entry, defaults]
        for entry in call.entries:
            if not any(entry is handled for handled in done):
                yield from entries.upgraded(self._table, entry, call.values(entry.name))

    def _define(self, name: str, text: str) -> str | None:
        block = self._call.block
        if block is None or _OF_AN_INSTANCE.search(text):
            return None
        unique = name
        while self._is_taken(unique):
            unique = f"kept_{unique}"
        self.locals[unique] = text
        self._comments[unique] = self._comments_above(self._call.entry(name)).text
        return f"local.{unique}"

    def _comments_above(self, entry: Entry | None) -> Span:
        span = entry.site.entry if entry else self._call.span
        line = span.source.line_start(span.start)
        found = (
            _COMMENT_LINES.search(span.source.text, self._call.span.start, line) if entry else None
        )
        return Span(span.source, found.start() if found else line, line)

    def _moved_away(self, defaults: Entry) -> Splice:
        """Removes a defaults argument, with a spare blank line and any comments moved to its
        local.
        """
        span, text = removal(defaults.site)
        above, whole = self._comments_above(defaults), span.source.text
        if span.start != above.end:
            return span, text
        start = above.start if above.text in self._comments.values() else span.start
        if whole[start - 2 : start] == "\n\n" and re.match(r"\n|[ \t]*\}", whole[span.end :]):
            start -= 1
        return span._replace(start=start), text

    def _locals_block(self) -> list[Splice]:
        """Adds the `locals` block after the call, since a comment above the call belongs to it."""
        if not self.locals:
            return []
        definitions = [
            f"{self._comments[name]}{name} = {text}" for name, text in self.locals.items()
        ]
        return [self._after_call(f"{_WHY_LOCALS}\nlocals {{\n" + "\n\n".join(definitions) + "\n}")]

    def _moved_block(self) -> list[Splice]:
        """Adds `moved` blocks for vpc-cni, to which `before_compute` gives another address."""
        call = self._call
        if not self._moves_cni:
            return []
        # An instance's address ends in its key.
        prefixes = sorted(
            {sighting.address.rpartition("module.")[2] for sighting in call.sightings}
        )
        is_repeated = call.entry("count") or call.entry("for_each")
        if call.block and is_repeated:
            # A call that is switched off has no instance, and so nothing to move.
            prefixes = [prefix for prefix in prefixes if prefix.endswith("]")]
        if not prefixes:
            return []
        if call.block and any(prefix.endswith("[*]") for prefix in prefixes):
            message = (
                f"{CNI} needs a moved block for each instance of this call, and the instances are "
                "not known"
            )
            raise InputError(
                call.span, f"{message}; pass the missing values with --var or --var-file"
            )
        prefixes = [f"module.{prefix}." for prefix in prefixes] if call.block else [""]
        moves = moved_blocks((move_before_compute(prefix, CNI) for prefix in prefixes), self._step)
        if not call.block:
            contents = code.indented(f"\n{moves}", call.span, self._step).replace("\n", "\n    ")
            moves = (
                'generate "moved_cni" {\npath      = "moved_cni.tf"\nif_exists = "overwrite"\n'
                f"contents  = <<-EOT{contents}\n  EOT\n}}"
            )
        return [self._after_call(f"{_WHY_MOVED}\n{moves}")]

    def _after_call(self, text: str) -> Splice:
        span = self._call.span
        return after_block(span, code.aligned(code.indented(text, span, self._step)))
