from pathlib import Path

from ccn_vo.ros.topics_page import topics_page


def test_the_page_of_topics_is_current(monkeypatch):
    monkeypatch.delenv("ROS_DOMAIN_ID", raising=False)
    page = (Path(__file__).resolve().parents[4] / "docs/topics.md").read_text(encoding="utf-8")
    assert page == topics_page(), "run: python -m ccn_vo.ros.topics_page > docs/topics.md"
