import grpc


class Error(Exception):
    """A call failed. `code` is its gRPC status code."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class NotFoundError(Error, KeyError):
    """An unknown word, document or space. As in gensim, it is a KeyError."""


class InvalidArgumentError(Error, ValueError):
    """A request that makes no sense or is over a limit."""


def error_for(code: grpc.StatusCode | int, message: str) -> Error:
    if isinstance(code, int):
        code = next(status for status in grpc.StatusCode if status.value[0] == code)
    kinds = {
        grpc.StatusCode.NOT_FOUND: NotFoundError,
        grpc.StatusCode.INVALID_ARGUMENT: InvalidArgumentError,
    }
    return kinds.get(code, Error)(code, message)
