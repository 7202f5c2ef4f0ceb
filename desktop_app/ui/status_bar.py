"""The bottom bar: work in progress with its time left and Cancel, and passing messages."""

import time

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar, QWidget

from desktop_app.ui.tasks import Job, Tasks
from desktop_app.ui.widgets.plain import STRETCH, ElidedLabel, frame, label, link, row

_JOBS_SHOWN = 2
_SECONDS_UNSEEN = 0.4  # Shorter work would only flicker.
_MESSAGE_MS = 8000


def time_left(seconds: float) -> str:
    if seconds < 10:
        return "a few seconds left"
    if seconds < 58:
        return f"{5 * round(seconds / 5)} s left"
    if seconds < 5400:
        return f"{round(seconds / 60)} min left"
    return f"{seconds / 3600:.1f} h left"


class JobView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.bar = QProgressBar(textVisible=False)
        self.bar.setFixedWidth(90)
        self.bar.setAccessibleName("Progress")
        self.text = label()
        self.cancel = link("Cancel", lambda: self.job.cancel() if self.job else None)
        # Before the text, whose changing length would move it from under the pointer.
        self.setLayout(row(self.bar, self.cancel, self.text, 16, spacing=8))
        self.hide()

    def follow(self, job: Job | None) -> None:
        self.job = job
        self.setVisible(job is not None)
        if job is None:
            return
        text, done, total = job.progress
        self.bar.setRange(0, 1000 if total else 0)
        if total:
            self.bar.setValue(1000 * done // total)
            in_bytes = text.startswith("Downloading")
            text += (
                f" {done / 1e6:.0f} of {total / 1e6:.0f} MB"
                if in_bytes
                else f" {done:,} of {total:,}"
            )
        elif done:
            text += f" {done:,}"
        if (seconds := job.seconds_left()) is not None:
            text += f" · {time_left(seconds)}"
        self.text.setText("Stopping…" if job.cancelled else text)
        self.cancel.setText("Pause" if job.resumable else "Cancel")
        self.cancel.setEnabled(not job.cancelled)


class StatusBar(QStatusBar):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__(sizeGripEnabled=False)
        self._tasks = tasks
        self.job_views = [JobView() for _ in range(_JOBS_SHOWN)]
        self.message = ElidedLabel(role="muted")
        line = frame("", row(*self.job_views, self.message, STRETCH, margins=(10, 0, 0, 0)))
        line.setMinimumHeight(self.fontMetrics().height() + 10)
        self.addWidget(line, 1)
        self._ticker = QTimer(self, interval=200)
        self._ticker.timeout.connect(self._follow_jobs)
        self._fader = QTimer(self, interval=_MESSAGE_MS, singleShot=True)
        self._fader.timeout.connect(self.message.clear)
        tasks.jobs_changed.connect(self._follow_jobs)

    def say(self, message: str) -> None:
        self.message.setText(message)
        self._fader.start()

    def take_back(self, message: str) -> None:
        if self.message.text() == message:
            self.message.clear()

    def _follow_jobs(self) -> None:
        jobs = self._tasks.jobs
        if not jobs:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()
        since = time.monotonic() - _SECONDS_UNSEEN
        shown = iter(job for job in jobs if job.started and job.created < since)
        for view in self.job_views:
            view.follow(next(shown, None))
