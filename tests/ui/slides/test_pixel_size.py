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
