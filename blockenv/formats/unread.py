"""What a position's reader passes over, such as a title, must not be what sets its game, streak or grace."""

import re
from collections.abc import Container

from blockenv.rules import PRESETS, Rules, load_rules

_COUNTS = {"streak": r"str[ea]{1,2}k|combo|chain|multiplier|in a row", "grace": r"\bgra[cs]e?\b"}
_NUMBER = r"[1-9]|\b(one|two|three|four|five|six|seven|eight|nine|ten|double|triple)\b"
_PAST = r"(best|max|highest|longest|record)\W*(streak|combo|chain)"
_GAME_WORDS = {"game", "rules", "mode", "preset", "variant", "playing"}
_EVERYDAY_NAMES = {"fit", "puzzle", "boxes", "combo"}


def missed_key(text: str, given: Container[str], rules: Rules) -> str | None:
    """The key that unread text seems to speak of, if the position gives it nowhere else."""
    text = re.sub(_PAST, "", text.lower().replace("_", " "))
    if "streak" not in given:
        counts = re.search(_COUNTS["streak"], text) and re.search(_NUMBER, text)
        if counts or re.fullmatch(r"\W*(streak|[x×] ?[2-9]|[2-9] ?[x×])\W*", text):
            return "streak"
    if "grace" not in given and rules.highest_grace and re.search(_COUNTS["grace"], text):
        return "grace"
    if "game" not in given and _names_another_game(text, rules):
        return "game"
    return None


def _names_another_game(text: str, rules: Rules) -> bool:
    words = set(re.findall(r"[^\W\d]+", text))
    for other in map(load_rules, PRESETS):
        if other.size == rules.size and other != rules and other.name != rules.name:
            stands_out = other.name not in _EVERYDAY_NAMES or words & _GAME_WORDS or words == {other.name}
            title = other.title.lower()
            if (other.name in words and stands_out) or (title != other.name and title in text):
                return True
    like_a_key = re.match(r"[\W\d]*(game|rules)\W*[:=]", text) or ".toml" in text
    return bool(like_a_key) and not any(
        each.lower().replace("_", " ") in text for each in (rules.name, rules.title)
    )
