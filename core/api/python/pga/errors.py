"""What the engine raises, and what it warns of."""


class Error(Exception):
    """A bad input or setting. Its text is "file: place: cause", with any details on the lines below.

    `kind` is one of unreadable, unwritable, unknown_format, malformed, invalid, unsupported, too_large,
    unbound_dimension, bad_setting and no_result. `file` and `place` may be empty.
    """

    def __init__(self, text: str, kind: str = "bad_setting", file: str = "", place: str = "", cause: str = "") -> None:
        super().__init__(text)
        self.kind = kind
        self.file = file
        self.place = place
        self.cause = cause or text


class InputWarning(UserWarning):
    """Something had to be assumed, approximated or ignored. The result lists it too, under "warnings"."""


def bad_setting(name: str, cause: str) -> Error:
    return Error(f"{name}: {cause}", place=name, cause=cause)
