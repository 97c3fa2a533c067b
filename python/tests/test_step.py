from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import oracle
from teralife import Simulation, step

PLAIN_ONLY = "R2,C0,M1,S7..12,B8..11,NM"
CASES = [(r, e) for r in oracle.RULES for e in oracle.EDGES if r != PLAIN_ONLY or e in ("wrap", "dead")]
SHIFTER = "@RULE Shifter\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n{}\n"
ANY = "\n".join(f"var {name}={{0,1,2}}" for name in "cnesw")


@pytest.mark.parametrize(("rule", "edges"), CASES)
def test_one_board_a_few_and_many_follow_the_oracle(rule, edges):
    for shape in [(1, 1), (23, 70), (131, 150), (3, 9, 12), (300, 11, 9), (2, 140, 140), (70, 2, 3)]:
        cells = oracle.soup((*shape[:-1], shape[-2]) if edges == "sphere" else shape, rule)
        for generations in (1, 6):
            assert_array_equal(step(cells, generations, rule, edges), oracle.step(cells, generations, rule, edges))


@pytest.mark.parametrize("engine", ["cpu", "gpu", "reference"])
@pytest.mark.parametrize(("rule", "edges"), [("B3/S23", "wrap"), ("B017/S1", "dead"), ("WireWorld", "klein")])
def test_every_engine_steps_a_board_and_a_batch(engine, rule, edges):
    for shape in [(40, 50), (30, 13, 17)]:
        cells = oracle.soup(shape, rule)
        assert_array_equal(step(cells, 9, rule, edges, engine), oracle.step(cells, 9, rule, edges))


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4", "WireWorld"])
@pytest.mark.parametrize("shape", [(2000, 25, 25), (5, 300, 400), (2100, 2100)])
def test_work_that_is_shared_among_threads_follows_the_oracle(rule, shape):
    cells = oracle.soup(shape, rule)
    expected = oracle.step(cells, 2, rule)
    for threads in (1, 3):
        assert_array_equal(step(cells, 2, rule, threads=threads), expected)


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefdg", ">i4", ">u2", ">f8"])
def test_the_result_is_a_new_array_of_the_same_type(dtype):
    for shape in [(9, 14), (70, 6, 5)]:
        cells = oracle.soup(shape).astype(dtype)
        cells.flags.writeable = False
        for generations in (0, 3):
            after = step(cells, generations)
            assert (after.dtype, after.flags.writeable, np.shares_memory(after, cells)) == (cells.dtype, True, False)
            assert_array_equal(after, oracle.step(cells, generations))


@pytest.mark.parametrize("dtype", ["?", "u1", "i8", "f4"])
def test_any_strides_are_read(dtype):
    whole, large = oracle.soup((12, 20, 30)).astype(dtype), oracle.soup((2, 610, 630)).astype(dtype)
    fields = np.zeros((20, 30), [("pad", "u1"), ("cell", dtype)])
    fields["cell"] = whole[0]
    large = [large[0].T, large.swapaxes(1, 2), np.asfortranarray(large), large.transpose(2, 0, 1)]
    repeated = np.broadcast_to(whole[0, 0], (4, 9, 30))
    for cells in [whole.T, whole[::-1, ::2, ::-3], whole[3].T, whole[:, 4], fields["cell"], repeated, *large]:
        assert_array_equal(step(cells, 2, "B2/S34H"), oracle.step(cells, 2, "B2/S34H"))


def test_lists_empty_batches_and_odd_bools_are_taken():
    assert step([[0, 1, 0]] * 3, np.int64(1), edges="dead").tolist() == [[0, 0, 0], [1, 1, 1], [0, 0, 0]]
    assert step(np.zeros((0, 4, 5), bool)).shape == (0, 4, 5)
    cells = oracle.soup((9, 9))
    assert_array_equal(step((cells * 200).view(bool)), oracle.step(cells))


def test_a_grid_after_the_rule_shifts_the_edges():
    cells = np.zeros((40, 4, 6), np.uint8)
    cells[:, 0, 2] = 1
    # Under B1/S, a lone cell marks its neighbours.
    for boards in (cells, cells[0]):
        assert step(boards, 1, "B1/S:T6+2,4")[..., 3, :].reshape(-1, 6)[-1].tolist() == [1, 1, 0, 0, 0, 1]
    assert not step(cells, 1, "B1/S:P6,4")[:, 3].any()


def test_a_rule_file_is_read_afresh_once_it_has_changed():
    cells, path = oracle.soup((5, 6, 7), "Brian's Brain"), Path("Shifter.rule")
    for line, axis in [("c,n,e,s,w,n", 1), ("c,n,e,s,w,w", 2)]:
        path.write_text(SHIFTER.format(f"{ANY}\n{line}"))
        for rule in (path, "Shifter.rule", path.read_text()):
            assert_array_equal(step(cells, 2, rule), np.roll(cells, 2, axis))


BOARD = np.zeros((4, 4), np.uint8)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"cells": np.zeros(5, int)}, ValueError, r"shape \(5,\)"),
        ({"cells": np.zeros((2, 1, 3, 3), int)}, ValueError, r"\(N, H, W\)"),
        ({"cells": np.zeros((3, 0), int)}, ValueError, "at least one row"),
        ({"cells": [[0, 1], [0]]}, ValueError, "inhomogeneous"),
        ({"cells": [[0, 2]]}, ValueError, r"\[0, 1\] is 2, but the rule's states are 0 and 1"),
        ({"cells": [[[0]], [[256]]]}, ValueError, r"\[1, 0, 0\] is 256"),
        ({"cells": [[0, 2**32 + 1]]}, ValueError, "is 4294967297"),
        ({"cells": np.int8([[-1]]), "rule": "23/3/128"}, ValueError, "is -1"),
        ({"cells": [[3]], "rule": "/2/3"}, ValueError, "0 to 2"),
        ({"cells": [[1, 0.5]]}, ValueError, "is 0.5"),
        ({"cells": [[1, 257.0]]}, ValueError, "is 257"),
        ({"cells": [[1, np.nan]]}, ValueError, "is NaN"),
        ({"cells": [[np.inf]]}, ValueError, "is inf"),
        ({"cells": np.ma.array(BOARD, mask=np.eye(4))}, ValueError, "masked"),
        ({"cells": None}, TypeError, "not None"),
        ({"cells": "acorn"}, TypeError, "not str"),
        ({"cells": BOARD + 0j}, TypeError, "complex"),
        ({"cells": BOARD == 1, "rule": "/2/3"}, TypeError, "bool cannot hold the rule's 3 states"),
        ({"cells": np.int8(BOARD), "rule": "23/3/200"}, TypeError, "int8 cannot hold"),
        ({"generations": -1}, ValueError, "at least 0"),
        ({"generations": 10**5000}, ValueError, "at most"),
        ({"generations": 1.5}, TypeError, "integer, not float"),
        ({"generations": True}, TypeError, "not bool"),
        ({"rule": "B9/S"}, ValueError, "B9/S"),
        ({"rule": 30}, TypeError, "rule must be a string"),
        ({"rule": "missing.rule"}, FileNotFoundError, "missing.rule"),
        ({"rule": "B3/S23:T5,4"}, ValueError, "5×4 torus, but the cells are 4 wide"),
        ({"rule": "B3/S23:T4,4", "edges": "dead"}, ValueError, "edges are given"),
        ({"rule": "B3/S23:P4,4", "edges": "wrap"}, ValueError, "edges are given"),
        ({"cells": Simulation("glider")}, TypeError, "advance"),
        ({"rule": PLAIN_ONLY, "edges": "klein"}, ValueError, "cannot run on"),
        ({"edges": "torus"}, ValueError, "choose wrap, dead"),
        ({"cells": BOARD[1:], "edges": "sphere"}, ValueError, "must be equal"),
        ({"engine": "cuda"}, ValueError, "no such engine"),
        ({"engine": "hashlife"}, ValueError, "engine= to auto"),
        ({"threads": 0}, ValueError, "threads"),
        ({"cells": np.broadcast_to(np.uint8(0), (10**7, 10**7))}, MemoryError, "budget"),
        ({"cells": np.zeros((900, 900), bool), "memory": 900_000}, MemoryError, "memory="),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, error, message):
    with pytest.raises(error, match=message):
        step(**{"cells": BOARD, **arguments})


@pytest.mark.parametrize("rule", ["B3/S23", "WireWorld"])
def test_a_batch_runs_in_little_more_than_its_result(rule):
    cells = oracle.soup((3000, 20, 20), rule)
    assert_array_equal(step(cells, 3, rule, memory=cells.size + 600_000, threads=2), oracle.step(cells, 3, rule))
