from desktop_app.geometry import Rect
from desktop_app.imaging.writing import write_slide
from desktop_app.library import importing, indexing
from desktop_app.library.indexing import Estimate
from desktop_app.library.sample.sections import draw_field
from desktop_app.progress import Cancelled
from desktop_app.ui.intake.indexer import LANE
from desktop_app.ui.slides import detail
from desktop_app.ui.slides.detail import Detail, cost_text
from tests.catalogs import draw_picture


def tiles_left(user, name):
    return indexing.estimate_detail(user.library, [user.named(name).id]).tiles


def test_costs_are_in_the_users_units():
    assert cost_text(Estimate(10, 0.2, 13_000)) == "under a minute and 1 MB"
    assert cost_text(Estimate(40_000, 470, 52e6)) == "about 8 min and 52 MB"
    assert cost_text(Estimate(4_000_000, 47_000, 5.2e9)) == "about 13 hours and 5.2 GB"


def test_part_of_a_photo_is_found_once_its_folder_is_indexed_in_detail(user):
    user.choose("archive")
    user.menu("Slide", "Index this folder in detail")
    assert tiles_left(user, "photo.png") and not user.named("photo.png").fine
    user.answer("Index")
    user.wait(lambda: not len(indexing.backlog(user.library).fine))
    user.open("a.svs")
    user.box("B", Rect(560, 300, 224, 224))
    found = next(spot for spot in user.results.spots if spot.item == user.named("photo.png").id)
    assert found.rect.x >= 448


def test_an_opened_slide_is_indexed_with_a_pause_that_outlasts_a_restart(
    reopen, tmp_path, monkeypatch
):
    monkeypatch.setattr(detail, "DWELL_MS", 200)
    field = draw_field("glands", 0, side=224)
    write_slide(tmp_path / "large.svs", 30 * 224, 12 * 224, 0.5, lambda *_: field)
    user = reopen()
    importing.add(user.library, [tmp_path / "large.svs"])
    user.press("F5")
    user.wait(lambda: len(user.grid.ids) == 4 and user.named("large.svs").width)
    user.settle()
    controller = user.window.findChild(Detail)

    user.click_image(3)
    user.state.open(user.state.current)
    user.wait(controller.card.isVisible)
    assert controller.note.text().startswith("Indexing detail: ")
    user.wait(lambda: any(job.started and job.lane == LANE for job in user.window.tasks.jobs))
    user.click(controller.pause)
    assert "detail" in user.window.banners.shown and tiles_left(user, "large.svs")

    user.quit()
    user = reopen()
    assert tiles_left(user, "large.svs")
    user.click_button("Resume")
    user.wait(lambda: not user.window.findChild(Detail).fine_pass.waiting)
    assert tiles_left(user, "large.svs") == 0 and "detail" not in user.window.banners.shown


def test_the_fine_pass_gives_way_to_other_indexing_and_then_goes_on(user):
    tasks, fine_pass = user.window.tasks, user.window.findChild(Detail).fine_pass
    fine_pass.add([user.named("photo.png").id])
    user.wait(lambda: any(job.lane == LANE for job in tasks.jobs))
    left_then = []
    tasks.job(
        "Import", lambda _: len(indexing.backlog(user.library).fine), left_then.append, lane=LANE
    )
    user.wait(lambda: left_then and not len(indexing.backlog(user.library).fine))
    assert left_then == [1] and not fine_pass.paused and tiles_left(user, "photo.png") == 0


def test_the_fine_pass_leaves_other_indexing_paused(user, tmp_path, monkeypatch):
    def cancelled(library, report):
        raise Cancelled

    with monkeypatch.context() as patch:
        patch.setattr(indexing, "index", cancelled)
        user.app.importer.add([draw_picture(tmp_path / "new.png", 0)], None, None)
        user.wait(lambda: LANE in user.window.banners.shown)
    user.window.findChild(Detail).fine_pass.add([user.named("photo.png").id])
    user.wait(lambda: tiles_left(user, "photo.png") == 0)
    user.settle()
    assert len(indexing.backlog(user.library).whole) == 1 and LANE in user.window.banners.shown
