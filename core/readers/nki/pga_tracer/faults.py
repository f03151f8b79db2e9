"""What can be wrong with a kernel, other than by Python's own rules."""


class BrokenRule(Exception):
    """The hardware cannot run this, so the cell is infeasible. Other settings may do."""


class Lacking(AttributeError):
    """The kernel uses something that the stand-in does not have."""


class BadArgument(Exception):
    """The kernel was asked for wrongly. `dimensions` are the names in its shapes that still need a size."""

    def __init__(self, cause: str, dimensions: tuple[str, ...] = ()) -> None:
        super().__init__(cause)
        self.dimensions = dimensions


class PastLimit(BaseException):
    """It is no Exception, so that the kernel's own handlers let it through."""
