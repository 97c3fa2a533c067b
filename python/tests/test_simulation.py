import base64
import copy
import pickle
import struct
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import oracle
from teralife import Rect, Simulation, pattern_names

GLIDER = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
FIXTURES = Path(__file__).parents[2] / "tests" / "fixtures"


def facts(board):
    return board.digest, board.generation, board.bounds, board.rule, board.area, board.edges, board.seed


def test_a_glider_opens_from_every_kind_of_source():
    Path("my glider.rle").write_text("x = 3, y = 3\nbo$2bo$3o!\n")
    texts = ["glider", "bo$2bo$3o!", ".O.\n..O\nOOO", b"bo$2bo$3o!", "my glider.rle"]
    for source in [*texts, Path("my glider.rle"), GLIDER, np.array(GLIDER, bool), np.array(GLIDER, float, order="F")]:
        assert Simulation(source).to_numpy().tolist() == GLIDER, source
    assert "glider" in pattern_names()
    assert all(Simulation(name).population for name in pattern_names())
    assert Simulation("xq4_153").census() == {"xq4_153": 1}


@pytest.mark.parametrize("engine", ["auto", "cpu", "gpu", "reference"])
@pytest.mark.parametrize(("rule", "edges"), [("B3/S23", None), ("HighLife", "dead"), ("LifeHistory", "klein")])
def test_an_array_is_the_whole_board(engine, rule, edges):
    cells = oracle.soup((31, 70), rule)
    board = Simulation(cells, rule=rule, edges=edges, engine=engine)
    assert_array_equal(board, cells)
    board.advance(20)
    expected = oracle.step(cells, 20, rule, edges or "wrap")
    assert_array_equal(board.to_numpy(), expected)
    assert (board.generation, board.population, board.area) == (20, np.count_nonzero(expected), (-35, -15, 70, 31))


def test_a_seed_gives_its_soup_again():
    board = Simulation(size=(80, 50), soup=0.3)
    assert Simulation(size="80x50", soup=0.3, seed=board.seed).digest == board.digest
    assert 0.25 < board.to_numpy().mean() < 0.35
    assert Simulation(size=64, seed=1).digest == Simulation(size=64, soup=0.5, seed=1).digest
    assert (Simulation(size=64).population, Simulation().bounds, Simulation().to_numpy().shape) == (0, None, (0, 0))


@pytest.mark.parametrize("rule", ["B3/S23", "345/2/4"])
@pytest.mark.parametrize(
    ("size", "engine"),
    [((90, 40), "cpu"), ((90, 40), "gpu"), ("unbounded", "cpu"), ("unbounded", "hashlife"), ((0, 40), "auto")],
)
def test_regions_are_read_and_assigned_as_in_an_array(rule, size, engine):
    board, model, random = Simulation(size=size, rule=rule, engine=engine), np.zeros((40, 90)), np.random.default_rng(1)
    for turn in range(40):
        (top, bottom), (left, right) = np.sort(random.integers(0, 41, 2)), np.sort(random.integers(0, 91, 2))
        shape = [(bottom - top, right - left), (), (right - left,), (bottom - top, 1)][turn % 4]
        value = random.integers(0, board.states, shape)
        board[top - 20 : bottom - 20, left - 45 : right - 45] = model[top:bottom, left:right] = value
        assert_array_equal(board[-20:20, -45:45], model)
    assert_array_equal(board[3, -45:45], model[23])
    assert_array_equal(board[-20:20, -1], model[:, 44])
    assert board[-20, 7] == model[0, 52]
    assert board.population == np.count_nonzero(model)
    board[...] = 0
    assert board.population == 0


def test_far_apart_cells_are_reached_by_region_and_too_large_for_an_array():
    board = Simulation("glider")
    board[10**15 : 10**15 + 3, -(10**15) : -(10**15) + 3] = GLIDER
    board.advance(4 * 10**9)
    assert board[Rect(10**9, 10**9, 3, 3)].tolist() == GLIDER
    with pytest.raises(MemoryError, match="rows and"):
        board.to_numpy()


@pytest.mark.parametrize(
    ("index", "value", "error", "message"),
    [
        (np.s_[0:3, 0:2], GLIDER, ValueError, r"shape \(3, 3\) does not fit a region of shape \(3, 2\)"),
        (np.s_[3:6, 0:3], GLIDER, ValueError, "rows 3:6 go off the board, whose rows are -5:5"),
        (np.s_[0, -6], 1, ValueError, "column -6 is off"),
        (np.s_[::2, :], 1, ValueError, "step"),
        (np.s_[0, 0, 0], 1, ValueError, "two indices"),
        (np.s_[0, 0], 2, ValueError, "the value is 2"),
        (np.s_[0, 0:2], [1, 0.5], ValueError, "0.5"),
        (np.s_[0.0, 0], 1, TypeError, "integer"),
        (np.s_[[0, 1], 0], 1, TypeError, "not list"),
        (np.ones((10, 10), bool), 1, TypeError, "a row must be an integer, not ndarray"),
        (None, 1, TypeError, "empty board"),
        (np.s_[0, 0], "1", TypeError, "not str"),
    ],
)
def test_a_bad_assignment_changes_nothing(index, value, error, message):
    board = Simulation(size=10, seed=1)
    before = board.digest
    with pytest.raises(error, match=message):
        board[index] = value
    assert board.digest == before


@pytest.mark.parametrize("engine", ["cpu", "hashlife"])
def test_an_assignment_past_the_budget_changes_nothing(engine):
    board, refusals = Simulation("acorn", engine=engine, memory=2_000_000), 0
    for side in range(500, 4000, 500):
        before, cells = board.digest, oracle.soup((side, side), seed=side)
        try:
            board[-5 : side - 5, -5 : side - 5] = cells
        except MemoryError:
            refusals += 1
            assert board.digest == before
    assert refusals


@pytest.mark.parametrize(
    ("pattern", "options", "error", "message"),
    [
        ("missing.rle", {}, FileNotFoundError, "missing.rle"),
        (Path("acorn"), {}, FileNotFoundError, "acorn"),
        ("gosper", {}, ValueError, "did you mean gosper-glider-gun"),
        ("", {}, ValueError, "not a pattern"),
        ("-", {}, ValueError, "not a pattern"),
        ("x = 3, y = 3, rule = B9\nooo!", {}, ValueError, "B9"),
        (object(), {}, TypeError, "not object"),
        (np.zeros((2, 3, 3)), {}, ValueError, "step takes a batch"),
        (100, {}, ValueError, "give size="),
        (Simulation(), {}, TypeError, "copy"),
        ("glidr", {}, ValueError, "pattern_names"),
        ([[2]], {}, ValueError, "is 2"),
        ("acorn", {"size": 4}, ValueError, r"size=\(7, 3\)"),
        ("acorn", {"edges": "dead"}, ValueError, "size="),
        ("acorn", {"seed": 1}, ValueError, "soup="),
        (None, {"size": -1}, ValueError, "at least 0"),
        (None, {"size": 2.5}, TypeError, "integer"),
        (None, {"size": 10**9}, MemoryError, "budget"),
        (None, {"size": 9000, "memory": 10**6}, MemoryError, "largest square"),
        (None, {"soup": float("nan")}, ValueError, "density"),
        (None, {"soup": "half"}, TypeError, "density"),
        (None, {"size": 9, "engine": "gpu", "adapter": "no such card"}, OSError, "no usable adapter"),
    ],
)
def test_bad_input_is_refused_with_its_cause(pattern, options, error, message):
    with pytest.raises(error, match=message):
        Simulation(pattern, **options)


@pytest.mark.parametrize("ending", ["rle", "mc.gz", "pbm", "planes"])
def test_a_saved_board_opens_as_it_was(ending):
    board = Simulation(oracle.soup((30, 41)), rule="HighLife", edges="dead")
    board.advance(7)
    board.save(Path(f"board.{ending}"))
    assert facts(Simulation(f"board.{ending}")) == facts(board)


def test_saving_warns_of_a_loss_and_names_a_failure():
    board = Simulation("glider", rule="HighLife")
    with pytest.warns(UserWarning, match="does not keep the rule") as caught:
        board.save("glider.cells")
    assert caught[0].filename == __file__
    with pytest.raises(FileNotFoundError, match="nowhere"):
        board.save("nowhere/glider.rle")
    with pytest.raises(ValueError, match=r"end it in \.rle"):
        board.save("glider.txt")


def test_markings_are_dropped_with_a_warning_unless_they_are_asked_for():
    text = "x = 3, y = 1, rule = LifeHistory\nABC!"
    assert Simulation(text, keep_states=True).to_numpy().tolist() == [[1, 2, 3]]
    with pytest.warns(UserWarning, match="keep_states=True"):
        assert Simulation(text).to_numpy().tolist() == [[1, 0, 1]]


def test_a_census_counts_names_and_places_the_objects():
    board = Simulation(size=100)
    board[-20:-18, 30:32] = board[5:7, 5:7] = 1
    board[30:33, -9:-6] = GLIDER
    census = pickle.loads(pickle.dumps(board.census()))
    assert list(census.items()) == [("xs4_33", 2), ("xq4_153", 1)]
    assert (census.names["xq4_153"], census.examples["xs4_33"][0]) == ("glider", (30, -20, 2, 2))
    assert board.census((0, 0, 10, 10)) == {"xs4_33": 1}
    assert "<td>2</td><td>block</td>" in census._repr_html_()
    assert repr(Simulation("r-pentomino").census()) == "Census({}, unsettled_cells=5)"


class Labelled(Simulation):
    label = None


@pytest.mark.parametrize(
    "options",
    [
        {"pattern": "acorn"},
        {},
        {"size": (50, 31), "seed": 1, "rule": "B017/S1"},
        {"size": 40, "seed": 1, "rule": "LifeHistory", "edges": "sphere"},
        {"size": (0, 20), "seed": 1, "rule": "Brian's Brain"},
        {"seed": 1, "rule": "R2,C3,M1,S7..12,B8..11,NM:T33,20"},
        {"size": 30, "seed": 1, "rule": "B3/S23:T30+7,30", "engine": "gpu"},
    ],
)
def test_a_pickle_or_a_copy_carries_on_as_the_board_does(options):
    board = Labelled(**options)
    board.label = "mine"
    board.advance(5)
    twins = [pickle.loads(pickle.dumps(board)), copy.deepcopy(board), board.copy()]
    board.advance(6)
    for twin in twins:
        twin.advance(6)
        assert (facts(twin), twin.label) == (facts(board), "mine")


def test_a_pickle_carries_its_rule_file():
    path = Path("Mine.rule")
    path.write_text("@RULE Mine\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n")
    pickled = pickle.dumps(Simulation("o!", rule=path))
    path.unlink()
    board = pickle.loads(pickled)
    board.advance()
    assert board[0, 0] == 2


def test_a_pickle_loads_where_its_adapter_is_missing():
    state = Simulation("acorn").__getstate__()
    board = Simulation.__new__(Simulation)
    with pytest.warns(UserWarning, match="default engine"):
        board.__setstate__({**state, "machine": {"engine": "gpu", "adapter": "no such card"}})
    assert board.population == 7


def test_a_pickle_of_version_1_loads():
    plane, torus = pickle.loads((FIXTURES / "simulations-1.pickle").read_bytes())
    assert (plane.generation, plane.bounds, plane.to_numpy().tolist()) == (8, (2, 2, 3, 3), GLIDER)
    assert (torus.rule, torus.seed, torus.digest) == ("/2/3", 7, "1ba5a79271e2ed4c")


def test_a_notebook_is_given_a_picture_and_an_animation():
    board = Simulation(size=(40, 20), seed=1)
    before, png = facts(board), board._repr_png_()
    assert (png[:4], struct.unpack(">2I", png[16:24])) == (b"\x89PNG", (480, 240))
    assert board.picture(view=(0, 0, 10, 10), pixels=100).data[16:24] == struct.pack(">2I", 100, 100)
    film = board.animate(10, theme="activity")
    frame_control = b"\x00\x21\xf9\x04"
    assert (film.data[:6], film.data.count(frame_control)) == (b"GIF89a", 11)
    assert base64.b64encode(film.data).decode() in film._repr_html_()
    assert facts(board) == before
    film.save("film.gif")
    assert Path("film.gif").read_bytes() == film.data
    board.advance()
    assert board._repr_png_() != png
    for call, message in [(lambda: film.save("a.png"), "end in"), (lambda: board.picture(theme="x"), "classic")]:
        with pytest.raises(ValueError, match=message):
            call()


def test_an_empty_plane_and_a_vast_one_have_pictures():
    vast = Simulation("gosper-glider-gun")
    vast.advance(2**50)
    for board in (Simulation(), vast):
        assert max(struct.unpack(">2I", board._repr_png_()[16:24])) <= 480
        assert board.animate(4, follow=True).data.startswith(b"GIF")
