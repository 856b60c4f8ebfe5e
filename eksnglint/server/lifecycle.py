"""The protocol's errors for a request that cannot be served. pygls leaves these unanswered."""

from __future__ import annotations

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.protocol import LanguageServerProtocol


class StrictProtocol(LanguageServerProtocol):
    _is_initialized = False

    def is_serving(self) -> bool:
        return self._is_initialized and not self._shutdown

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)
        except JsonRpcInvalidParams:
            if "id" in data and (method := data.get("method")):
                invalid = types.ResponseError(types.ErrorCodes.InvalidParams, "invalid parameters")
                self._send_response(data["id"], error=self._refusal(method) or invalid)
            raise

    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)  # A response has no method.
        if method and (refusal := self._refusal(method)):
            if hasattr(message, "id"):  # A notification is dropped.
                self._send_response(message.id, error=refusal)
            return
        super().handle_message(message)
        self._is_initialized |= method == types.INITIALIZE

    def _refusal(self, method: str) -> types.ResponseError | None:
        codes = types.ErrorCodes
        if method == types.EXIT:
            return None
        if self._shutdown:
            return types.ResponseError(codes.InvalidRequest, "the server is shutting down")
        if method == types.INITIALIZE and self._is_initialized:
            return types.ResponseError(codes.InvalidRequest, "the server is initialized already")
        if method != types.INITIALIZE and not self._is_initialized:
            return types.ResponseError(codes.ServerNotInitialized, "send initialize first")
        return None
