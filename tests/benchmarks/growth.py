"""How the catalog's jobs grow in time and memory when they are ten times as large.

    python -m tests.benchmarks.growth [FILES]

The files are tiny, and are not indexed. Each hundredth has the same name, in another folder.
Times are this process's CPU seconds, and memory is the most that Python held for the job.
"""

import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

from desktop_app.catalog.filters import Filter
from desktop_app.catalog.marks import Target
from desktop_app.library import backups, browsing, importing, table_format, tables, tagging
from desktop_app.library.library import Library
from desktop_app.library.naming import Rules


def jobs(folder, count):
    root, table = folder / "scans", folder / "tags.csv"
    names = [f"P{number // 100}/{number % 100}.jpg" for number in range(count)]
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    rows = (f"D:/old/{name},organ::{number % 50}|all\n" for number, name in enumerate(names))
    table.write_text("path,tags\n" + "".join(rows))

    def import_table():
        assert tables.import_entries(library, table, table_format.read_entries(table)).done == count

    def move():
        importing.add(library, [root.rename(folder / "moved")])
        assert len(browsing.item_ids(library, Filter())) == count

    with Library(folder / "catalog") as library:
        targets = [Target(item + 1) for item in range(count)]
        yield "Add files", lambda: importing.add(library, [root], Rules(r"P\d+"))
        yield "Rescan", lambda: importing.rescan(library)
        yield "Import a table", import_table
        yield "Export a table", lambda: tables.export(library, folder / "out.csv")
        yield "Tag them all", lambda: tagging.add(library, targets, "new")
        yield "Undo that", library.catalog.undo
        yield "Search", lambda: browsing.item_ids(library, Filter(text="all NOT organ::7"))
        yield "Follow a move", move
        yield "Back up", lambda: backups.back_up(library)


def seconds(job):
    began = time.process_time()
    job()
    return time.process_time() - began


def megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def measured(measure, count):
    with tempfile.TemporaryDirectory() as folder:
        return {name: measure(job) for name, job in jobs(Path(folder), count)}


def main(count):
    columns = [measured(by, size) for by in (seconds, megabytes) for size in (count, 10 * count)]
    sizes = [f"{unit}, {size:,}" for unit in ("s", "MB") for size in (count, 10 * count)]
    print(f"{'':16}" + "".join(f"{size:>14}" for size in sizes))
    for name in columns[0]:
        print(f"{name:16}" + "".join(f"{column[name]:14.2f}" for column in columns))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
