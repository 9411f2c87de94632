import re

from blockenv import Game
from blockenv.evaluation import evaluate
from examples import tree_search


def test_it_outscores_classic(capsys):
    tree_search.main(["--boards", "validation:16", "--max-moves", "200", "--samples", "1"])
    score = float(re.search(r"mean score ([\d.]+)", capsys.readouterr().out)[1])
    assert score > evaluate("classic", "fit", "validation:16", max_moves=200, jobs=1).mean


def test_its_moves_do_not_depend_on_the_trays_to_come():
    game, agent = Game("fit", 2**33), tree_search.TreeSearch(samples=2)
    other = game.copy(board_number=2**34)
    for _ in range(3):
        action = agent.act(game.position)
        assert agent.act(other.position) == action
        game.play(action)
        other.play(action)
    assert game.tray != other.tray
