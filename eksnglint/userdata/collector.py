"""Gathers what the readers of each format find in one group's user data."""

from __future__ import annotations

from eksnglint.model.boot import Al2Use, InstanceStore, Unread, UserDataError
from eksnglint.model.dropped import Dropped
from eksnglint.model.group import UserData
from eksnglint.model.setting import Place, Setting, Site
from eksnglint.model.span import Span
from eksnglint.model.text import Text
from eksnglint.userdata.kubelet import KubeletLayers


class Collector:
    def __init__(self, user_data: UserData, group: Place) -> None:
        self._inputs, self._group = user_data.inputs, group
        self.kubelet = KubeletLayers()
        self.complete = True
        self.store = InstanceStore()
        self.syntax_errors: list[UserDataError] = []
        self.skipped_node_configs: list[Place] = []
        self.dropped: list[Dropped] = []
        self.kubernetes_settings: dict[str, Setting[object]] = {}
        self.node_config: Place | None = None
        self.unread: list[Unread] = []
        self.node_config_fields: dict[str, Setting[object]] = {}
        self.missing_cluster_details = ["name", "apiServerEndpoint", "certificateAuthority", "cidr"]
        self.bootstrap_call: Place | None = None
        self.may_join = False
        self.max_pods_export: Place | None = None
        self.al2_uses: list[Al2Use] = []

    def input_holding(self, span: Span | None) -> Place:
        """Returns the input through which this text reaches the node."""
        for place, text in self._inputs if span else ():
            for _, own, _ in text.pieces:
                if (
                    own
                    and span
                    and own.source is span.source
                    and own.start <= span.start <= own.end
                ):
                    return place
        return self._inputs[0][0] if self._inputs else self._group

    def input_of(self, text: Text) -> Place:
        return self.input_holding(next((piece.span for piece in text.pieces if piece.span), None))

    def place(self, span: Span | None, name: str) -> Place:
        sites = (Site(span, None, span, "computed"),) if span else ()
        return Place(name, sites, self.input_holding(span))
