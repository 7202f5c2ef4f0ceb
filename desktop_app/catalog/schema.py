"""The catalog's tables. Migrations are only ever appended: saved catalogs have run the old ones."""

from sqlite_utils import Database, Migrations

migrations = Migrations("slidekin")


@migrations()
def first_schema(db: Database) -> None:
    # Paths and file names are bytes, so that any name the system allows survives.
    # A `key` is its text folded for letter case and Unicode form.
    # AUTOINCREMENT keeps a deleted row's id free for undo to bring it back.
    db.executescript("""
        CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
        CREATE TABLE revisions (subject TEXT PRIMARY KEY, number INTEGER NOT NULL);

        CREATE TABLE sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            path BLOB NOT NULL UNIQUE,
            case_pattern TEXT,
            folder_tags TEXT NOT NULL DEFAULT '[]'
        );
        CREATE TABLE cases (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            key TEXT NOT NULL UNIQUE
        );

        CREATE TABLE items (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            fingerprint BLOB NOT NULL,
            content INTEGER NOT NULL,
            inspected INTEGER NOT NULL DEFAULT 0,
            kind TEXT NOT NULL DEFAULT 'image' CHECK (kind IN ('image', 'slide')),
            width INTEGER,
            height INTEGER,
            file_mpp REAL,
            look BLOB,
            problem TEXT,
            warning TEXT,
            missing INTEGER NOT NULL DEFAULT 0,
            fine INTEGER NOT NULL DEFAULT 0,
            typed_mpp REAL,
            case_id INTEGER REFERENCES cases,
            looks_changed INTEGER NOT NULL DEFAULT 0,
            private INTEGER NOT NULL DEFAULT 0,
            removed INTEGER NOT NULL DEFAULT 0,
            touched INTEGER
        );
        CREATE INDEX items_by_fingerprint ON items (fingerprint);
        CREATE INDEX items_by_case ON items (case_id, removed);
        CREATE INDEX items_by_touch ON items (touched) WHERE touched IS NOT NULL;
        CREATE TRIGGER touch_item AFTER UPDATE OF
            content, inspected, kind, file_mpp, problem, missing, fine, typed_mpp, case_id,
            looks_changed, private, removed
        ON items BEGIN
            UPDATE items
            SET touched = 1 + ifnull((SELECT number FROM revisions WHERE subject = 'ITEMS'), 0)
            WHERE id = NEW.id;
        END;

        CREATE TABLE directories (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE);
        CREATE TABLE locations (
            id INTEGER PRIMARY KEY,
            item_id INTEGER NOT NULL REFERENCES items,
            directory_id INTEGER NOT NULL REFERENCES directories,
            name BLOB NOT NULL,
            key TEXT NOT NULL,
            sort_key TEXT NOT NULL,
            size INTEGER NOT NULL,
            mtime_ns INTEGER NOT NULL,
            present INTEGER NOT NULL DEFAULT 1,
            UNIQUE (directory_id, name)
        );
        CREATE INDEX locations_by_item ON locations (item_id);
        CREATE INDEX locations_by_key ON locations (key);

        CREATE TABLE tags (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            parent_id INTEGER REFERENCES tags,
            name TEXT NOT NULL,
            key TEXT NOT NULL,
            colour TEXT,
            filter_only INTEGER NOT NULL DEFAULT 0,
            favourite INTEGER
        );
        CREATE UNIQUE INDEX tags_by_name ON tags (ifnull(parent_id, 0), key);

        CREATE TABLE regions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            item_id INTEGER NOT NULL REFERENCES items,
            outline TEXT NOT NULL
        );
        CREATE INDEX regions_by_item ON regions (item_id, substr(outline, 1, 40));

        CREATE TABLE marks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            item_id INTEGER NOT NULL REFERENCES items,
            region_id INTEGER REFERENCES regions,
            tag_id INTEGER NOT NULL REFERENCES tags,
            origin TEXT NOT NULL
                CHECK (origin IN ('typed', 'imported', 'accepted', 'bulk', 'confirmed', 'rejected'))
        );
        CREATE UNIQUE INDEX marks_by_item ON marks (item_id, ifnull(region_id, 0), tag_id);
        CREATE INDEX marks_by_tag ON marks (tag_id, origin, item_id);
        CREATE INDEX marks_by_region ON marks (region_id) WHERE region_id IS NOT NULL;
        CREATE VIEW taggings AS SELECT * FROM marks WHERE origin != 'rejected';

        CREATE TABLE notes (
            id INTEGER PRIMARY KEY REFERENCES items,
            text TEXT NOT NULL,
            key TEXT NOT NULL
        );
        CREATE TABLE albums (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);
        CREATE TABLE album_items (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            album_id INTEGER NOT NULL REFERENCES albums,
            item_id INTEGER NOT NULL REFERENCES items,
            position INTEGER NOT NULL,
            UNIQUE (album_id, item_id)
        );
        CREATE TABLE kept_pairs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            first_id INTEGER NOT NULL REFERENCES items,
            second_id INTEGER NOT NULL REFERENCES items,
            UNIQUE (first_id, second_id)
        );
    """)
