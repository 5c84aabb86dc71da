from collections import Counter

from fuzzing.run import outcome


def test_random_text_is_answered_or_clearly_refused():
    outcomes = [outcome(0, index) for index in range(200)]
    assert [detail for verdict, detail in outcomes if verdict == "failed"] == []
    assert min(Counter(verdict for verdict, _ in outcomes).values()) > 25
