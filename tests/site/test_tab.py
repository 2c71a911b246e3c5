"""Jobs without threads."""

import json

from knnviz.hosts.site.tab import Tab
from knnviz.ui.course import Course


def message(number, *actions, link=None):
    hello = link and {"link": link, "resumes": False, "kept": {}}
    return json.dumps(
        {"id": number, "page": "explore", "sizes": {"main": [90, 60]}, "actions": actions, "hello": hello}
    )


def test_a_message_during_a_job_is_answered_and_its_picture_overtakes_the_score(monkeypatch):
    monkeypatch.setattr("knnviz.core.fast.threads.CORES", 1)  # as in a browser
    for wait in ("_SLICE", "Tab.patience", "_FIRST_PATIENCE"):  # so that the clock plays no part
        monkeypatch.setattr(f"knnviz.hosts.site.tab.{wait}", -1)
    replies, zoomed = [], []

    def pause(_seconds):
        if not zoomed and any(job is tab.chosen and min(job.askers.values()) == 1 for job in tab.explorer.jobs.awaited):
            zoomed.append(len(replies))
            tab.hear(message(2, {"do": "view", "view": [0, 1, 0, 1]}))

    tab = Tab(Course(), lambda texts: replies.extend(map(json.loads, texts)), pause)
    tab.hear(message(1, link="data=moons&n=20000&draw=71&junk=20"))
    while tab.work():
        pass
    painted = [reply for reply in replies[zoomed[0] :] if reply["answers"] == 2 and reply["parts"].get("main.regions")]
    assert painted[0]["busy"]
    assert not replies[-1]["busy"]


def test_quick_jobs_arrive_with_the_reply(monkeypatch):
    monkeypatch.setattr("knnviz.hosts.site.tab._FIRST_PATIENCE", 600)
    batches = []
    tab = Tab(Course(), batches.append)
    tab.hear(message(1, link="data=moons&n=20&draw=72"))
    assert not batches
    while tab.work():
        pass
    assert not json.loads(batches[-1][-1])["busy"]
