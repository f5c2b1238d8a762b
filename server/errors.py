"""The one error that reaches a person, on the command line or over HTTP."""


class VigiloError(Exception):
    """`message` says what happened and what to do. It never holds pane or reply text."""

    def __init__(self, code: str, message: str, status: int = 400, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status
        self.details = details
