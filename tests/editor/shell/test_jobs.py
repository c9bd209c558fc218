from threading import Event

from editor.shell.jobs import Job, LatestJob


def test_work_is_done_again_if_the_text_was_edited_meanwhile(user):
    user.open("so it rained")
    window, results = user.window, []
    LatestJob(window.scheduler.models).run_on_current_text(
        "", lambda: window.session.document, lambda snapshot, _: snapshot.turns[0].text, results.append
    )
    window.text.insert("and ")
    user.wait_for_jobs()
    assert results == ["and so it rained"]


def test_a_busy_lane_holds_up_no_other_and_only_the_latest_job_reports(user):
    scheduler, release, results = user.window.scheduler, Event(), []
    scheduler.models.run(Job("", lambda _: release.wait(60)))
    latest = LatestJob(scheduler.models)
    for name in ("stale", "latest"):
        latest.run(Job("", lambda _, name=name: name, on_done=results.append))
    results.append(scheduler.files.submit(lambda: "saved").result(60))
    release.set()
    user.wait_for_jobs()
    assert results == ["saved", "latest"]
