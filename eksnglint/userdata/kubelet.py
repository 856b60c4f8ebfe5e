"""Layers kubelet configuration and flags over each system's defaults."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Any

from eksnglint.model.boot import Kubelet, Label, Option, Taint
from eksnglint.model.platform import ANY_AMAZON_LINUX, OS
from eksnglint.model.setting import Place, Setting, State, Whose, fixed, unresolved
from eksnglint.model.span import Span
from eksnglint.model.text import HOLE, Text
from eksnglint.userdata.notation import Notation, Speller
from eksnglint.values.cursor import Cursor

_GC_DEFAULTS = {"imageGCHighThresholdPercent": 85, "imageGCLowThresholdPercent": 80}
_AMAZON_EVICTION = {
    "memory.available": "100Mi",
    "nodefs.available": "10%",
    "nodefs.inodesFree": "5%",
}
_UPSTREAM_EVICTION = _AMAZON_EVICTION | {"imagefs.available": "15%"}
_NUMBERS = (*_GC_DEFAULTS, "maxPods")
_SIGNAL_MAPS = ("evictionHard", "evictionSoft", "evictionSoftGracePeriod")
_FIELD_OF_FLAG = {
    "image-gc-high-threshold": "imageGCHighThresholdPercent",
    "image-gc-low-threshold": "imageGCLowThresholdPercent",
    "max-pods": "maxPods",
    "eviction-hard": "evictionHard",
    "eviction-soft": "evictionSoft",
    "eviction-soft-grace-period": "evictionSoftGracePeriod",
}
_FLAG = rf"(?<!\S)(?:--([\w-]++)(?:(=|\s++(?!-))(\S*+))?|{HOLE})"
_QUOTES = r"""["'\\]+"""

MakePlace = Callable[[Span | None, str], Place]


class KubeletLayers:
    """Configuration is added in the order that it is merged. Flags win over all of it."""

    def __init__(self) -> None:
        self._numbers: dict[str, Setting[int]] = {}
        self._signals: dict[str, dict[str, Setting[str]]] = {name: {} for name in _SIGNAL_MAPS}
        self._set_by_flag: set[str] = set()
        self._unknown_maps: set[str] = set()
        self._replaced: Place | None = None
        self._merges_defaults: bool | None = False
        self._notations: dict[Place, Notation] = {}
        self.has_unknowns = False
        self.options: list[Option] = []
        self.labels: list[Label] = []
        self.taints: list[Taint] = []

    def add_config(
        self, field: Callable[[str], Cursor], notation: Notation, replaces_eviction: bool
    ) -> None:
        """`field` finds a setting by its name in the kubelet's configuration file."""
        for name in _NUMBERS:
            number = field(name).integer()
            # A field that may not be set at all does not replace a value that is.
            is_only_possible = number.unknown and not number.place.sites and name in self._numbers
            if (
                number.state is not State.DEFAULT
                and name not in self._set_by_flag
                and not is_only_possible
            ):
                self._numbers[name] = number
                self._notations[number.place] = notation
        for name in set(_SIGNAL_MAPS) - self._set_by_flag:
            node = field(name)
            is_whole = replaces_eviction and node.names()
            # An unquoted TOML key with dots makes tables, and hides which signals were meant.
            given = {child.name: child.string() for child in node.children() if not child.names()}
            self._signals[name] = ({} if is_whole else self._signals[name]) | given
            self._notations.update((setting.place, notation) for setting in given.values())
            if node.partial or len(given) < len(node.names()):
                self._unknown_maps.add(name)
            if name == "evictionHard" and is_whole:
                self._replaced = node.place.at_key()
                self._notations[self._replaced] = notation
        if (merges := field("mergeDefaultEvictionSettings").boolean()).state is not State.DEFAULT:
            self._merges_defaults = merges.value

    def add_flags(self, text: Text, make_place: MakePlace) -> None:
        text = text.substitute(_QUOTES, "")  # systemd strips them.
        for match in re.finditer(_FLAG, text.chars):
            name = match[1]
            if name is None or text.chars[match.end(1) : match.end(1) + 1] == HOLE:
                self.has_unknowns = True
                continue
            place = make_place(text.locate(*match.span()), f"--{name}")
            self.options.append(Option(name, True, place))
            value = text.slice(*match.span(3)) if match[3] else Text("")
            # An unknown after a space may be further flags, and not this flag's value.
            self.has_unknowns |= match[2] != "=" and value.chars.startswith(HOLE)
            if name == "node-labels":
                self._add_labels(value, make_place)
            elif name == "register-with-taints":
                self.add_taints(value, None, make_place)
            elif field := _FIELD_OF_FLAG.get(name):
                self._set_from_flag(field, value, place, make_place)

    def _set_from_flag(self, field: str, value: Text, place: Place, make_place: MakePlace) -> None:
        is_repeated = field in self._set_by_flag
        self._set_by_flag.add(field)
        self._notations[place] = "flags"
        if field in _NUMBERS:
            is_number = re.fullmatch(r"-?\d{1,9}", value.chars)
            self._numbers[field] = _setting(int(value.chars) if is_number else None, place)
            return
        if not is_repeated:  # The first flag replaces the map, and later ones add to it.
            self._signals[field] = {}
            self._unknown_maps.discard(field)
        for entry in _comma_separated(value):
            signal, *threshold = re.split("[<=]", entry.chars, maxsplit=1)
            if HOLE in signal or not threshold:
                self._unknown_maps.add(field)
            else:
                where = make_place(entry.locate(0, len(entry.chars)), f"{place.name} {signal}")
                known = None if HOLE in threshold[0] else threshold[0]
                # Unknown text after a unit is more signals.
                if re.search(f"[a-zA-Z%]{HOLE}", threshold[0]):
                    self._unknown_maps.add(field)
                self._signals[field][signal] = _setting(known, where)
                self._notations[where] = "flags"
        if field == "evictionHard":
            self._replaced = place

    def _add_labels(self, value: Text, make_place: MakePlace) -> None:
        for entry in _comma_separated(value):
            key, _, text = entry.chars.partition("=")
            place = make_place(entry.locate(0, len(entry.chars)), key)
            self.labels.append(Label(key, None if HOLE in text else text, place))

    def add_taints(self, value: Text, key: str | None, make_place: MakePlace) -> None:
        """Adds taints written as `key=value:Effect`, or as `value:Effect` when `key` is given."""
        for entry in _comma_separated(value):
            start = entry.chars.rfind(":") + 1
            effect = entry.chars[start:]
            if start and HOLE not in effect:
                name = key or re.split("[=:]", entry.chars)[0]
                place = make_place(entry.locate(start, len(entry.chars)), name)
                before = entry.chars[: start - 1]
                text = before if key else before.partition("=")[2]
                self.taints.append(
                    Taint(name, _setting(effect, place), value=_setting(text, place))
                )

    def effective(
        self, os: OS | None, complete: bool, group: Place, quotes_numbers: bool
    ) -> Kubelet:
        complete = complete and not self.has_unknowns

        def number(name: str) -> Setting[int]:
            if name in self._numbers:
                return self._numbers[name]
            return (
                fixed(_GC_DEFAULTS.get(name), group, name, Whose.KUBERNETES)
                if complete
                else unresolved(group)
            )

        has_defaults = os in (*ANY_AMAZON_LINUX, OS.BOTTLEROCKET)
        replaced = None if self._merges_defaults else self._replaced
        hard = dict(self._signals["evictionHard"])
        known = complete and "evictionHard" not in self._unknown_maps
        # Whether a flag undoes the merging of defaults is unconfirmed.
        is_disputed = self._merges_defaults and "evictionHard" in self._set_by_flag
        known = known and self._merges_defaults is not None and not is_disputed
        known = known and (has_defaults or bool(replaced))
        if known and not replaced:
            defaults, whose = (
                (_UPSTREAM_EVICTION, Whose.KUBERNETES)
                if os is OS.BOTTLEROCKET
                else (_AMAZON_EVICTION, Whose.IMAGE)
            )
            hard = {name: fixed(text, group, name, whose) for name, text in defaults.items()} | hard
        grace_known = complete and "evictionSoftGracePeriod" not in self._unknown_maps
        return Kubelet(
            Speller(self._notations, quotes_numbers),
            gc_high=number("imageGCHighThresholdPercent"),
            gc_low=number("imageGCLowThresholdPercent"),
            max_pods=number("maxPods"),
            eviction_hard=hard,
            is_complete=complete,
            eviction_known=known,
            eviction_replaced=replaced,
            eviction_soft=self._signals["evictionSoft"],
            soft_grace=frozenset(self._signals["evictionSoftGracePeriod"]) if grace_known else None,
            options=tuple(self.options),
            labels=tuple(self.labels),
            taints=tuple(self.taints),
        )


def _setting(value: Any, place: Place) -> Setting[Any]:
    return Setting(value, State.UNKNOWN if value is None else State.GIVEN, place)


def _comma_separated(text: Text) -> Iterator[Text]:
    return (text.slice(*entry.span()) for entry in re.finditer("[^,]+", text.chars))
