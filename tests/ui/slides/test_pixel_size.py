from tests.slide_files import tissue, write_svs


def test_a_typed_size_gives_the_open_photo_a_scale_without_moving_it(user):
    user.open("photo.png")
    user.canvas.zoom_to(2, glide=False)
    assert user.canvas.mpp is None
    user.menu("Slide", "Set the pixel size…")
    user.answer("Set", "0,5")
    assert user.viewer.magnifier.reading.text() == "40×"
    user.press("Ctrl+Z")
    assert user.viewer.magnifier.reading.text() == "200%"


def test_a_folders_size_spares_slides_that_state_their_own(user):
    user.choose("archive")
    user.menu("Slide", "Set the pixel size of this folder")
    user.answer("Set", "2")
    assert [user.named(name).mpp for name in ("a.svs", "photo.png")] == [0.5, 2]


def test_a_slide_with_no_scale_offers_one_and_a_slip_is_asked_again(reopen, tmp_path):
    write_svs(tmp_path / "bare.svs", tissue(896, 896), mpp=None)
    user = reopen(tmp_path / "bare.svs")
    user.open("bare.svs")
    user.click_button("Set the pixel size…")
    user.answer("Set", "40x")
    assert "such as 0.25" in user.texts()
    user.answer("Set", "0.25")
    assert user.canvas.mpp == 0.25 and "Set the pixel size…" not in user.texts()
