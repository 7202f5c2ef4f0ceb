import os
import shutil

import pytest
from hypothesis import settings

from desktop_app.features.store import models_folder
from desktop_app.library import encoders, importing, indexing, naming, training
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules
from tests.catalogs import ThreadWorkers, draw_fields

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Keeps default catalogs and logs out of the user's folders. Downloaded models are shared."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLIDEKIN_MODELS", str(models_folder()))
        for name in "XDG_DATA_HOME", "XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA":
            patch.setenv(name, str(home))
        yield home


@pytest.fixture
def quick_workers(monkeypatch):
    """Indexes in a thread, which saves the second that worker processes take to start."""
    monkeypatch.setattr(indexing, "Workers", ThreadWorkers)


@pytest.fixture(scope="session")
def fields(tmp_path_factory):
    """32 synthetic fields, as tissue/case/case_tissue_number.jpg. Not to be changed."""
    return draw_fields(tmp_path_factory.mktemp("synthetic").resolve() / "fields")


@pytest.fixture(scope="session")
def fields_catalog(fields, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fields") / "catalog"
    with Library(folder) as library:
        encoders.choose(library, encoders.named("dct"))
        importing.add(library, [fields], Rules(naming.folder_level_pattern(1)))
        indexing.index(library)
        training.train(library)
    return folder


@pytest.fixture
def indexed(fields_catalog, tmp_path):
    """An open catalog of the fields, with their cases and no tags."""
    with Library(shutil.copytree(fields_catalog, tmp_path / "indexed")) as library:
        yield library


@pytest.fixture
def empty(tmp_path, quick_workers):
    """An open catalog with nothing in it, set to the encoder that needs no download."""
    with Library(tmp_path / "empty") as library:
        encoders.choose(library, encoders.named("dct"))
        yield library
