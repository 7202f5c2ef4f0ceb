"""The model hub. Nothing else in Slidekin uses the network."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path

# Read once, when the client loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

from huggingface_hub import errors, get_hf_file_metadata, get_session, hf_hub_url
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status

from desktop_app.errors import NotSetUp, SlidekinError
from desktop_app.features.cards import Card
from desktop_app.progress import Cancelled, Report

PATIENCE_SECONDS = 30


def download_weights(card: Card, target: Path, report: Report) -> None:
    stage = f"Downloading {card.title}"
    report(stage, 0, card.download_bytes)
    digest = hashlib.sha256()
    with target.open("wb") as file:
        for chunk in _chunks(card.source, card.revision, card.file):
            file.write(chunk)
            digest.update(chunk)
            report(stage, file.tell(), card.download_bytes)
    if digest.hexdigest() != card.sha256:
        raise _failure(card.source, "what arrived does not match its published hash")


class Repository:
    """A model on the hub, held at the revision that is the newest now."""

    def __init__(self, repo: str) -> None:
        self.repo = repo
        with _explained(repo):
            url = hf_hub_url(repo, "config.json")
            self.revision = get_hf_file_metadata(url, timeout=PATIENCE_SECONDS).commit_hash or ""

    def identify(self, file: str) -> tuple[str, int] | None:
        """A large file's SHA-256 and size, or None if the model has no such file."""
        with _explained(self.repo):
            try:
                url = hf_hub_url(self.repo, file, revision=self.revision)
                found = get_hf_file_metadata(url, timeout=PATIENCE_SECONDS)
            except errors.HfHubHTTPError as error:
                if error.response.status_code == HTTPStatus.NOT_FOUND:
                    return None
                raise
        return found.etag or "", found.size or 0

    def has(self, file: str) -> bool:
        return self.identify(file) is not None

    def read(self, file: str) -> bytes:
        return b"".join(_chunks(self.repo, self.revision, file))


def _chunks(repo: str, revision: str, file: str) -> Iterator[bytes]:
    with (
        _explained(repo),
        get_session().stream(
            "GET",
            hf_hub_url(repo, file, revision=revision),
            headers=build_hf_headers(),
            follow_redirects=True,
            timeout=PATIENCE_SECONDS,
        ) as response,
    ):
        hf_raise_for_status(response)
        yield from response.iter_bytes(1 << 18)


@contextmanager
def _explained(repo: str) -> Iterator[None]:
    try:
        yield
    except (SlidekinError, Cancelled):
        raise
    except errors.GatedRepoError as error:
        raise SlidekinError(
            f"{repo} is gated. Ask for access on its page at huggingface.co, "
            "then set HF_TOKEN to your access token and try again."
        ) from error
    except errors.RepositoryNotFoundError as error:
        raise _failure(repo, "the model hub has no such model, or it is private") from error
    except errors.HfHubHTTPError as error:
        status = error.response.status_code
        reason = {
            401: "the model hub wants a valid HF_TOKEN; the model may be gated or private",
            403: "the model hub refused it; the model may be gated, private or blocked here",
            404: "the model hub has no such model, or none with a config.json",
        }.get(status, f"the model hub answered with error {status}")
        raise _failure(repo, reason) from error
    # Which HTTP library raises, and so what, differs between versions of the client.
    except Exception as error:
        raise _failure(repo, "the model hub could not be reached") from error


def _failure(repo: str, reason: str) -> SlidekinError:
    return NotSetUp(
        f"Could not download {repo}: {reason}.",
        "Try again, or use --encoder dct, which needs no download.",
    )
