"""What can be wrong with a kernel, other than by Python's own rules."""

_BETWEEN_CORES = {"sendrecv", "all_reduce", "all_gather", "all_gather_v", "reduce_scatter", "all_to_all",
                  "all_to_all_v", "collective_permute", "collective_permute_implicit", "rank_id",
                  "collective_permute_implicit_reduce", "collective_permute_implicit_current_processing_rank_id"}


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


def lacking_call(module: str, name: str) -> Lacking:
    if name in _BETWEEN_CORES:
        return Lacking(f"{module}.{name} passes data between cores, and only one core is modelled")
    return Lacking(f"{module}.{name} is not among the calls that are modelled")
