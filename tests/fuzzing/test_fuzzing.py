from collections import Counter

from fuzzing.run import outcome


def test_random_text_is_answered_or_clearly_refused():
    outcomes = [outcome(0, index) for index in range(200)]
    assert [detail for verdict, detail in outcomes if verdict == "failed"] == []
    # A reader that refused everything would pass the line above, so both outcomes must be common.
    counts = Counter(verdict for verdict, _ in outcomes)
    assert min(counts["answered"], counts["refused"]) > 25
