import pytest

import verify


@pytest.fixture
def review(tmp_path):
    def run(body):
        path = tmp_path / "paper.tex"
        path.write_text(
            body if "$" in body or "\\[" in body else f"\\[ {body} \\]", encoding="utf-8"
        )
        return verify.review(path, time=120)

    return run
