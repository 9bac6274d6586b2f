import weakref

import numpy as np

from lvqstream.study.corpus.shelf import Shelf


def test_tables_of_any_length_do_not_overlap():
    shelf, lengths = Shelf(3, np.float16, block_bytes=60), [0, 4, 6, 1, 25, 0, 9, 2]
    tables = [shelf.take(rows) for rows in lengths]
    for number, table in enumerate(tables):
        table[:] = number
    assert [table.tolist() for table in tables] == [[[n] * 3] * k for n, k in enumerate(lengths)]


def test_a_block_is_shared_and_freed_with_its_last_table():
    shelf = Shelf(3, np.float32, block_bytes=120)
    first, second = shelf.take(4), shelf.take(6)
    block = weakref.ref(first.base)
    del shelf, first
    assert block() is second.base
    del second
    assert block() is None
