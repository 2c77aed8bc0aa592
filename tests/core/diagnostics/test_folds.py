import numpy as np

from pcakit.diagnostics.folds import NEVER, contiguous_folds, held_out, stratified_folds


def test_each_fold_gets_its_share_of_each_class_in_whole_groups():
    labels, groups = np.repeat([0, 1], [20, 10]), np.arange(30) // 2
    folds = stratified_folds(labels, 5, np.random.default_rng(0), groups)
    np.testing.assert_array_equal(folds[::2], folds[1::2])
    assert [np.bincount(labels[test]).tolist() for test in held_out(folds)] == [[4, 2]] * 5


def test_only_a_group_that_holds_all_of_a_class_is_never_held_out():
    labels, groups = np.array(list("abbaabac")), np.arange(8) // 2
    folds = stratified_folds(labels, 3, np.random.default_rng(0), groups)
    assert np.flatnonzero(folds == NEVER).tolist() == [6, 7]


def test_contiguous_folds_are_unbroken():
    assert contiguous_folds(6, 3).tolist() == [0, 0, 1, 1, 2, 2]
