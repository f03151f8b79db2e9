"""The tracer's views and masks against numpy, on seeded random cases."""
import random
import sys
import unittest
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "core" / "readers" / "nki"))

from pga_tracer import dtypes, faults, indices, recorder, tensor  # noqa: E402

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


if __name__ == "__main__":
    unittest.main()
