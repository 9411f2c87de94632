import gymnasium
import numpy as np
import pytest

from blockenv import Game
from blockenv.evaluation import AgentError, BatchPolicy, evaluate
from tests.evaluation.sample_agents import first_legal, played_out


def first_of_each(observations, masks):
    return masks.argmax(axis=1)


@pytest.mark.parametrize("batch_size", [1, 7, 64])
def test_batches_play_the_games_that_single_moves_do(batch_size):
    batched = evaluate(
        BatchPolicy(first_of_each, batch_size=batch_size, name="first_legal"), "fit", "1-40", 12
    )
    assert batched == evaluate(first_legal, "fit", "1-40", 12)
    assert batched.capped and batched.avoidable_deaths


def test_the_policy_is_called_once_a_move_for_all_games_still_going():
    sizes = []
    policy = BatchPolicy(lambda _, masks: sizes.append(len(masks)) or masks.argmax(1), batch_size=50)
    lengths = [game.moves for game in evaluate(policy, "fit", "1-50").games]
    assert sizes == [sum(length > move for length in lengths) for move in range(max(lengths))]


@pytest.mark.parametrize("layout", ["dict", "flat", "planes"])
@pytest.mark.parametrize("name", ["Fit", "Puzzle"])
def test_the_policy_sees_what_a_batch_shows(name, layout):
    env = gymnasium.make_vec(f"blockenv:Block{name}-v0", 1, observation=layout)
    observation, info = env.reset(options={"board_number": 3})

    def policy(observations, masks):
        nonlocal observation, info
        for key in observation if layout == "dict" else [...]:
            np.testing.assert_array_equal(observations[key], observation[key], strict=True)
        np.testing.assert_array_equal(masks, info["action_mask"].astype(bool), strict=True)
        observation, _, _, _, info = env.step(masks.argmax(1))
        return masks.argmax(1)

    assert evaluate(BatchPolicy(policy, layout), name.lower(), [3]).scores == info["score"].tolist()


def test_the_transform_gets_single_observations_and_its_results_are_stacked():
    def policy(observations, masks):
        assert observations["filled"].tolist() == [0, game.position.bits.bit_count()]
        return masks.argmax(1)

    game = played_out(first_legal, "fit", 1, max_moves=2)
    agent = BatchPolicy(policy, transform=lambda observation: {"filled": observation["board"].sum()})
    assert agent.act_on_batch([Game("fit", 1).position, game.position])[1] == first_legal(game.position)


def test_an_illegal_action_ends_only_its_own_game():
    def policy(_, masks):
        return [-1 if len(masks) == 3 else masks[0].argmax(), *masks[1:].argmax(1)]

    result = evaluate(BatchPolicy(policy), "fit", "1-3")
    assert result.games == ((1, 0, 0, "illegal"), *evaluate(first_legal, "fit", "2-3").games)


def test_an_exception_is_traced_to_the_game_in_the_batch_that_causes_it():
    trap = played_out(first_legal, "fit", 5, max_moves=3).board

    def policy(observations, masks):
        assert not (observations["board"] == trap).all(axis=(1, 2)).any()
        return masks.argmax(1)

    with pytest.raises(AgentError, match="board 5, move 4: AssertionError") as caught:
        evaluate(BatchPolicy(policy, batch_size=3), "fit", "1-9")
    assert [game.board_number for game in caught.value.result.games] == [1, 2, 3]


@pytest.mark.parametrize("policy", [lambda _, masks: masks * 0.5, lambda _, masks: [0], lambda *_: None])
def test_an_answer_of_the_wrong_shape_or_type_says_so(policy):
    with pytest.raises(AgentError, match="a batch of 4 needs as many whole action numbers"):
        evaluate(BatchPolicy(policy), "fit", "1-4")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"observation": "pixels"}, "'dict', 'flat'"),
        ({"batch_size": 0}, "batch_size"),
        ({"policy": 3}, "function"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        BatchPolicy(**{"policy": first_of_each, **arguments})
