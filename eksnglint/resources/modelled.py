"""A call of a small public module, as the resources that it makes."""

from __future__ import annotations

from collections.abc import Iterator

from eksnglint.model.setting import Place
from eksnglint.resources.made import Arguments, Made, or_default
from eksnglint.resources.resource import Declaration, Resource
from eksnglint.values.value import Value

MODELLED_CALL = "modelled module"


class ModelledCall(Resource):
    """A modelled module call. Its outputs stay unknown, and `behind` maps each to a resource."""

    type = MODELLED_CALL
    mode = "module"

    def __init__(self, call: Resource) -> None:
        self.address, self.node, self.arguments = call.address, call.node, call.arguments
        self.sure = call.sure

    def of_type(self, type: str) -> Iterator[Resource]:
        raise NotImplementedError

    def behind(self, output: str) -> Resource | None:
        """Returns the resource that an output refers to, or None if the output is not modelled."""
        return None

    def sent(self, name: str, otherwise: object = None) -> Value:
        return or_default(self.node.get(name), otherwise)

    def made(
        self, type: str, name: str, arguments: Arguments, title: str, place: Place | None = None
    ) -> Made:
        declaration = Declaration(self.address, place or self.node.place)
        return Made(type, f"{self.address}.{type}.{name}", declaration, arguments, title)
