"""The tracer's views and masks against numpy, on seeded random cases, and what it adds to Python's own rules."""
import ast
import dataclasses
import enum
import math
import random
import sys
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "core" / "readers" / "nki"))

from pga_tracer import dtypes, faults, indices, recorder, tensor  # noqa: E402
from pga_tracer import absent, arguments, launch, loops, outline, packages, sources  # noqa: E402

packages.install()
recorder.recorder.most_instructions = 1000
nl, nisa, old_nl = (sys.modules[name] for name in ("nki.language", "nki.isa", "neuronxcc.nki.language"))

CASES = 2000


def elements_of(view):
    return view.offset + np.tensordot(view.strides, np.indices(view.shape), 1)


def pair_of_shape(shape):
    """A tensor in HBM, and an array of its elements' numbers."""
    return (tensor.new_tensor(shape, dtypes.FLOAT32, recorder.HBM, "x", site=-1),
            np.arange(np.prod(shape)).reshape(shape))


class TracerTest(unittest.TestCase):
    def setUp(self):
        self.random = random.Random(1)

    def shape(self):
        return tuple(self.random.choice((1, 2, 3, 4, 6)) for _ in range(self.random.randint(2, 4)))

    def affine(self, axes):
        """The same expression of the tracer's indices and of numpy's."""
        terms = [(self.random.randint(-3, 3), axis) for axis in range(len(axes))]
        start = self.random.randint(-6, 12)
        return [sum(step * grid[axis] for step, axis in terms) + start
                for grid in (indices.GridMaker()[tuple(slice(0, size) for size in axes)], np.indices(axes))]

    def test_slices_permutations_and_reshapes_reach_what_numpy_does(self):
        for _ in range(CASES):
            view, array = pair_of_shape(self.shape())
            key = tuple(self.random.choice((slice(None), slice(self.random.randrange(size), 99), slice(None, None, -2),
                                            slice(None, None, 2), self.random.randrange(-size, size)))
                        for size in array.shape[:-1])
            order = self.random.sample(range(array[key].ndim), array[key].ndim)
            view, array = view[key].permute(order), array[key].transpose(order)
            np.testing.assert_array_equal(elements_of(view), array)
            rows = self.random.choice([size for size in range(1, 7) if array.size % size == 0])
            if np.shares_memory(array, array.reshape(rows, -1)):
                np.testing.assert_array_equal(elements_of(view.reshape(rows, -1)), array.reshape(rows, -1))
            else:
                self.assertRaises(faults.BrokenRule, view.reshape, rows, -1)

    def test_index_expressions_reach_what_numpy_does_or_are_out_of_bounds(self):
        inside = 0
        for _ in range(CASES):
            view, array = pair_of_shape((20, 20))
            axes = self.shape()
            (row, rows), (column, columns) = self.affine(axes), self.affine(axes)
            if min(rows.min(), columns.min()) < 0 or max(rows.max(), columns.max()) >= 20:
                self.assertRaises(faults.BrokenRule, view[row, column].words)
            else:
                inside += 1
                np.testing.assert_array_equal(elements_of(view[row, column]), array[rows, columns])
        self.assertGreater(inside, 100)

    def test_the_boxes_of_a_mask_cover_each_element_that_it_allows_once(self):
        for _ in range(CASES):
            shape = self.shape()
            (first, firsts), (second, seconds) = self.affine(shape), self.affine(shape)
            boxes = ((first >= 2) & (second < 5)).boxes(shape)
            covered = np.full(shape, int(boxes is None))
            for box in boxes or ():
                covered[tuple(slice(*ends) for ends in box)] += 1
            np.testing.assert_array_equal(covered, (firsts >= 2) & (seconds < 5))

    def test_a_whole_grid_is_a_subscript(self):
        view, array = pair_of_shape((4, 6))
        np.testing.assert_array_equal(elements_of(view[nl.mgrid[1:3, 2:5]]), array[1:3, 2:5])

    def test_a_tile_of_indices_gives_the_first_axis_of_three(self):
        view, _ = pair_of_shape((50, 4, 6))
        rows = view[nl.ndarray((8, 1), nl.uint32), nl.arange(4)[None, :, None], nl.arange(6)[None, None, :]]
        self.assertEqual((rows.shape, rows.strides[1:], rows.indirection.step), ((8, 4, 6), (6, 1), 24))


class ObjectTest(unittest.TestCase):
    def test_the_initialiser_is_the_same_with_or_without_dataclass(self):
        for decorate in (lambda made: made, dataclasses.dataclass, dataclasses.dataclass(frozen=True)):
            @decorate
            class Tiling(nl.NKIObject):
                rows: int
                columns: int = 512
                dtype = nl.bfloat16

                @property
                def size(self):
                    return self.rows * self.columns

            self.assertEqual(vars(Tiling()), {"rows": None, "columns": 512, "dtype": nl.bfloat16})
            self.assertEqual(vars(Tiling(2, dtype=nl.int8)), {"rows": 2, "columns": 512, "dtype": nl.int8})
            self.assertEqual(Tiling(2, 3).size, 6)
            self.assertRaisesRegex(TypeError, "has no row", Tiling, row=1)
            self.assertRaisesRegex(TypeError, "rows twice", Tiling, 1, rows=1)
            self.assertRaisesRegex(TypeError, "3 fields", Tiling, 1, 2, 3, 4)

    def test_factories_and_the_class_s_own_initialisers_are_run(self):
        @dataclasses.dataclass
        class Stack(nl.NKIObject):
            items: list = dataclasses.field(default_factory=list)

            def __post_init__(self):
                self.items.append(0)

        class Doubled(nl.NKIObject):
            def __init__(self, half):
                self.whole = 2 * half

        self.assertEqual([Stack().items, Stack().items, Doubled(3).whole], [[0], [0], 6])


class CallTest(unittest.TestCase):
    def test_a_while_on_a_loaded_register_runs_the_assumed_trips_each_time(self):
        flag, register, trips = nl.ndarray((1, 1), nl.int32), nisa.register_alloc(0), 0
        self.assertFalse(register)
        with mock.patch.dict(loops.assumed, trips=3):
            for start in (lambda: nisa.register_move(register, 1), lambda: nisa.register_load(register, flag)):
                start()
                while register:
                    trips += 1
                    nisa.register_load(register, flag)
        self.assertEqual(trips, 6)

    def test_trips_can_be_set_only_for_a_while_on_a_register(self):
        for body, expected in (("while r: nisa.register_load(r, x)", ["trips"]), ("while r: r -= 1", [])):
            files = sources.Sources("k.py", {}, "", {}, None)
            files.trees["k.py"], names = ast.parse(f"def kernel():\n    {body}"), {}
            exec(compile(files.trees["k.py"], "k.py", "exec"), names)
            self.assertEqual([each["name"] for each in outline.parameters_of(names["kernel"], files)], expected)

    def test_a_grid_warns_only_where_it_stands_for_several_cores(self):
        for root, grid, warns in (("nki", 2, True), ("nki", 1, False), ("neuronxcc.nki", 2, False)):
            kernel = sys.modules[root].jit(mode="trace")(lambda: nl.program_id(0))
            with mock.patch.object(launch.current, "is_allowed", True), \
                    mock.patch.object(recorder.recorder, "warnings", {}) as warnings:
                self.assertEqual(kernel[grid](), grid - 1)
                self.assertEqual(bool(warnings), warns)

    def test_a_constant_may_be_in_a_file(self):
        with tempfile.NamedTemporaryFile(suffix=".npy") as file:
            np.save(file.name, np.zeros((3, 5), np.int16))
            self.assertEqual(repr(nl.shared_constant(file.name)), "int16[3, 5]")

    def test_only_the_older_identity_matrix_has_to_be_loaded(self):
        self.assertIs(old_nl.shared_identity_matrix(4).memory, recorder.HBM)
        self.assertIs(nl.shared_identity_matrix(4).memory, recorder.SBUF)

    def test_broadcast_to_takes_the_keyword_of_either_interface(self):
        for keyword in ("src", "x"):
            self.assertEqual(nl.broadcast_to(**{keyword: nl.ndarray((4, 1), nl.int32)}, shape=(4, 7)).strides, (1, 0))

    def test_a_call_between_cores_is_refused_as_one_when_imported_by_name(self):
        names = {}
        absent.run_import(ast.parse("from nki.isa import sendrecv").body[0], "k.py", names)
        with mock.patch.object(launch.current, "is_allowed", True):
            self.assertRaisesRegex(faults.Lacking, "between cores", names["sendrecv"])


class ArgumentTest(unittest.TestCase):
    def value_of(self, text, names=(), helper=()):
        given = arguments.Arguments({"x": text}, {})
        given.learn_classes([SimpleNamespace(**dict(helper))])
        return given.value_of("x", dict(names))

    def test_infinities_operators_and_dictionaries_are_values(self):
        self.assertEqual(self.value_of("{'fill': -inf, 'test': np.less}"), {"fill": -math.inf, "test": np.less})
        for text in ("{**{'a': 1}}", "np.less(1, 2)"):
            self.assertRaises(faults.BadArgument, self.value_of, text)

    def test_a_helper_s_class_is_found_unless_the_kernel_s_file_has_the_name(self):
        own, other = enum.Enum("Mode", "FAST"), enum.Enum("Mode", "FAST")
        self.assertIs(self.value_of("Mode.FAST", helper={"Mode": other}), other.FAST)
        self.assertIs(self.value_of("Mode.FAST", {"Mode": own}, {"Mode": other}), own.FAST)


if __name__ == "__main__":
    unittest.main()
