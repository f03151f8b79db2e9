"""The modules that a kernel imports, put together from the others."""
from __future__ import annotations

import contextlib
import sys
from collections.abc import Container
from enum import Enum, IntEnum
from types import ModuleType, SimpleNamespace
from typing import Any

from . import allocation, arithmetic, dtypes, engines, indices, launch, legacy_isa, loops, matmuls, results, transfers
from .faults import lacking_call
from .layout import PARTITIONS
from .objects import NKIObject
from .recorder import HBM, PSUM, SBUF, Engine, recorder
from .tensor import Tensor


class NcVersion(IntEnum):
    gen2 = 2
    gen3 = 3
    gen4 = 4


class OobMode(IntEnum):
    error = 0
    skip = 1


class DmaEngine(IntEnum):
    dma = 1
    gpsimd_dma = 2


class PerfMode(str, Enum):
    none = "none"
    double_row = "double_row"


class Package(ModuleType):
    def __getattr__(self, name: str) -> Any:
        raise lacking_call(self.__name__, name)


def _members(module: ModuleType, names: str) -> dict[str, Any]:
    return {name: getattr(module, name) for name in names.split()}


def _nothing(*_: Any, **__: Any) -> None:
    """For a call that takes no time on one core."""


def _limits(dtype: object) -> SimpleNamespace:
    """`nl.finfo`"""
    most = {"float32": 3.4028234663852886e38, "tfloat32": 3.4011621342146535e38, "bfloat16": 3.3895313892515355e38,
            "float16": 65504.0, "float8_e4m3": 240.0, "float8_e4m3fn": 448.0,
            "float8_e5m2": 57344.0}[dtypes.dtype_of(dtype).name]
    return SimpleNamespace(min=-most, max=most)


def _tile_size() -> SimpleNamespace:
    physical_bytes = {2: 192, 3: 224, 4: 256}[recorder.generation] * 1024
    return SimpleNamespace(
        pmax=PARTITIONS, gemm_stationary_fmax=PARTITIONS, gemm_moving_fmax=matmuls.WIDEST_MOVING, bn_stats_fmax=512,
        psum_fmax=512, psum_bank_fmax=512, psum_bank_fmax_bytes=allocation.BANK_BYTES, psum_num_banks=8,
        psum_min_align=4, sbuf_min_align=1, sbuf_size_bytes=PARTITIONS * physical_bytes,
        sbuf_fmax=recorder.sbuf_bytes // 4, sbuf_fmax_bytes=recorder.sbuf_bytes,
        total_available_sbuf_size=recorder.sbuf_bytes)


def _language(loop: object) -> dict[str, Any]:
    """Both interfaces have nearly the same, but for what a loop is."""
    return {
        **dtypes.BY_NAME, **arithmetic.FUNCTIONS,
        **_members(allocation, """ndarray zeros ones full zeros_like empty_like rand shared_constant sbuf psum
                                  shared_identity_matrix shared_hbm private_hbm"""),
        **_members(arithmetic, """softmax rms_norm where dropout gather_flattened transpose matmul load_transpose2d
                                  loop_reduce atomic_rmw static_cast"""),
        **_members(results, "load store broadcast_to"),
        **_members(launch, "program_id num_programs program_ndim spmd_dim"),
        **_members(loops, "dynamic_range fori_loop while_loop"),
        "affine_range": loop, "sequential_range": loop, "range": loop, "static_range": loops.static_range,
        "bool_": dtypes.BOOL, "DType": dtypes.DType, "finfo": _limits, "fp32": _limits("float32"),
        "bfp16": _limits("bfloat16"), "tile_size": _tile_size(), "hbm": allocation.shared_hbm,
        "par_dim": allocation.PartitionSize, "arange": indices.arange, "mgrid": indices.GridMaker(),
        "ds": indices.Span, "nc": launch.Cores, "no_reorder": loops.NoReorder, "NkiTensor": Tensor,
        "NKIObject": NKIObject, "device_print": _nothing, "random_seed": _nothing,
        "expand_dims": lambda data=None, axis=0, x=None: (x if data is None else data).expand_dims(axis),
        "MemoryRegion": SimpleNamespace(**_members(allocation, "sbuf psum shared_hbm private_hbm")),
        **{f"is_{name}": lambda buffer, wanted=wanted: buffer.memory in wanted
           for name, wanted in {"hbm": [HBM], "sbuf": [SBUF], "psum": [PSUM], "on_chip": [SBUF, PSUM]}.items()}}


def _constants() -> dict[str, Any]:
    return {"engine": Engine, "reduce_cmd": engines.ReduceCmd, "dge_mode": transfers.DgeMode, "oob_mode": OobMode,
            "nc_version": NcVersion, "matmul_perf_mode": PerfMode, "dma_engine": DmaEngine,
            **{f"{engine.name}_engine": engine for engine in Engine if engine != Engine.dma},
            "get_nc_version": lambda: NcVersion(recorder.generation), "get_nc_sub_version": lambda: 0,
            "fp32": _limits("float32")}


_IN_BOTH = """activation activation_reduce affine_select iota memset nc_match_replace8 nc_stream_shuffle range_select
              reciprocal scalar_tensor_tensor select_reduce tensor_copy tensor_copy_predicated tensor_partition_reduce
              tensor_reduce tensor_scalar tensor_scalar_cumulative tensor_scalar_reduce tensor_tensor
              tensor_tensor_scan """


def _isa() -> dict[str, Any]:
    return {**_constants(), **engines.PLAIN, **_members(engines, _IN_BOTH + "activate2 exponential"),
            **_members(transfers, "dma_copy dma_transpose dma_compute"),
            **_members(matmuls, "nc_matmul nc_matmul_mx nc_transpose"),
            **_members(loops, "register_move register_load register_store"),
            "register_alloc": loops.Register, "VirtualRegister": loops.Register, "core_barrier": _nothing}


def _legacy_isa() -> dict[str, Any]:
    return {**_constants(), "dma_engine": Engine.dma,
            **_members(legacy_isa, _IN_BOTH + """bn_stats bn_aggr dropout local_gather max8 nc_find_index8 dma_copy
                       dma_transpose sequence_bounds nc_matmul nc_transpose tensor_copy_dynamic_src
                       tensor_copy_dynamic_dst""")}


def _legacy_language() -> dict[str, Any]:
    return {**_language(loops.RolledLoop), "shared_identity_matrix": allocation.identity_in_hbm}


def _add(name: str, members: dict[str, Any]) -> None:
    package = sys.modules[name] = Package(name)
    vars(package).update(members, __path__=[], __all__=list(members), __file__=__file__)
    parent, _, own = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], own, package)


def install(roots: Container[str] = ("nki", "neuronxcc")) -> None:
    """They take the place of any that are really installed."""
    if "neuronxcc" in roots:
        _add("neuronxcc", {})
    for root, isa, language, kernel in (("nki", _isa(), _language(loops.static_range), launch.KernelOnCores),
                                        ("neuronxcc.nki", _legacy_isa(), _legacy_language(), launch.Kernel)):
        if root.partition(".")[0] not in roots:
            continue
        jit = launch.jit(made=kernel)
        _add(root, {**dict.fromkeys(("jit", "trace", "baremetal", "benchmark", "profile", "simulate"), jit),
                    "simulate_kernel": launch.simulate_kernel, "tensor": Tensor, "dtype": dtypes.DType})
        _add(f"{root}.language", language)
        _add(f"{root}.isa", isa)
        _add(f"{root}.isa.constants", _constants())
        _add(f"{root}.typing", dict.fromkeys(("tensor", "mutable_tensor", "scalar"), Tensor))
        _add(f"{root}.collectives", {"ReplicaGroup": list})
        _add(f"{root}.compiler", {
            **dict.fromkeys(("enable_stack_allocator", "force_auto_alloc", "multi_buffer"), launch.unchanged),
            "skip_middle_end_transformations": launch.skip_middle_end_transformations,
            "allocation_scope": contextlib.nullcontext, "no_reorder": loops.NoReorder})
        for memory, allocators in (("sbuf", allocation.SbufAllocators), ("psum", allocation.PsumAllocators)):
            _add(f"{root}.compiler.{memory}", {name: getattr(allocators, name)
                                               for name in ("alloc", "mod_alloc", "auto_alloc")})
