-- A catalog as Slidekin 0.1 saves it. Never edit it: dump a new one for each new format.
BEGIN TRANSACTION;
CREATE TABLE "_sqlite_migrations" (
   "id" INTEGER PRIMARY KEY,
   "migration_set" TEXT,
   "name" TEXT,
   "applied_at" TEXT
);
INSERT INTO "_sqlite_migrations" VALUES(1,'slidekin','first_schema','2027-01-04 22:52:59.190018+00:00');
CREATE TABLE album_items (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            album_id INTEGER NOT NULL REFERENCES albums,
            item_id INTEGER NOT NULL REFERENCES items,
            position INTEGER NOT NULL,
            UNIQUE (album_id, item_id)
        );
INSERT INTO "album_items" VALUES(1,1,2,0);
INSERT INTO "album_items" VALUES(2,1,1,1);
CREATE TABLE albums (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL);
INSERT INTO "albums" VALUES(1,'Talk');
CREATE TABLE cases (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            name TEXT NOT NULL,
            key TEXT NOT NULL UNIQUE
        );
INSERT INTO "cases" VALUES(1,'P-1','p-1');
INSERT INTO "cases" VALUES(2,'P-2','p-2');
CREATE TABLE directories (id INTEGER PRIMARY KEY, path BLOB NOT NULL UNIQUE);
INSERT INTO "directories" VALUES(1,X'2F70696374757265732F502D31');
INSERT INTO "directories" VALUES(2,X'2F70696374757265732F502D32');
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
INSERT INTO "items" VALUES(1,X'B68131129E3F4BC24C2BB882BFBA1560',4297023980720718545,1,'image',48,48,NULL,X'D6D6D4CAC8BA685A5E747878D6D6D4CAC8BA685A5E747878CECECDC9C8BA695C617C8181A1A1A5C0C5B8726570AAB4B499999EBFC4B8736772B2BDBD98989DBEC3B980777FB1BABA95959AB5BABDD1D4CEABA5A5949499B4B9BEDEE3DBAAA2A28E8E92A8ACB2D7DCD4A097976A6A685E5C67AAB5A9635858646461524F5BA2AEA2594D4D646461524F5BA2AEA2594D4D',NULL,NULL,0,0,NULL,1,0,0,0,3);
INSERT INTO "items" VALUES(2,X'6AFFE337216D11F78BA829365F55E8CB',1212999236929270749,1,'image',48,48,NULL,X'7A7A786D6B6D7B7D84B1B8B87A7A786D6B6D7B7D84B1B8B881817E6965687C7F84A8ADADACAC9F50434C7F8884706D6DB3B3A44C3D47808984676262B0B0A35548507B827F706D6D9F9F9C8E8B845C5561A4B0B09C9C9B97968D574E5CADBBBB90909091918A5E5663ACB9B945454B6F757786898DA8ACAC3939406970748D9194A7AAAA3939406970748D9194A7AAAA',NULL,NULL,0,0,0.5,2,0,0,0,4);
CREATE TABLE kept_pairs (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            first_id INTEGER NOT NULL REFERENCES items,
            second_id INTEGER NOT NULL REFERENCES items,
            UNIQUE (first_id, second_id)
        );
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
INSERT INTO "locations" VALUES(1,1,1,X'612E706E67','a.png','a.png',264,1799103179164180967,1);
INSERT INTO "locations" VALUES(2,2,2,X'C3A92E706E67','é.png','é.png',262,1799103179166138957,1);
CREATE TABLE marks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            item_id INTEGER NOT NULL REFERENCES items,
            region_id INTEGER REFERENCES regions,
            tag_id INTEGER NOT NULL REFERENCES tags,
            origin TEXT NOT NULL
                CHECK (origin IN ('typed', 'imported', 'accepted', 'bulk', 'confirmed', 'rejected'))
        );
INSERT INTO "marks" VALUES(1,1,NULL,2,'typed');
INSERT INTO "marks" VALUES(2,1,NULL,3,'typed');
INSERT INTO "marks" VALUES(3,2,NULL,3,'rejected');
INSERT INTO "marks" VALUES(4,1,1,4,'typed');
CREATE TABLE notes (
            id INTEGER PRIMARY KEY REFERENCES items,
            text TEXT NOT NULL,
            key TEXT NOT NULL
        );
INSERT INTO "notes" VALUES(1,'A note','a note');
CREATE TABLE regions (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            item_id INTEGER NOT NULL REFERENCES items,
            outline TEXT NOT NULL
        );
INSERT INTO "regions" VALUES(1,1,'[[0.0, 0.0], [20.0, 0.0], [20.0, 20.0]]');
CREATE TABLE revisions (subject TEXT PRIMARY KEY, number INTEGER NOT NULL);
INSERT INTO "revisions" VALUES('SETTINGS',1);
INSERT INTO "revisions" VALUES('ITEMS',4);
INSERT INTO "revisions" VALUES('MARKS',6);
INSERT INTO "revisions" VALUES('TAGS',5);
INSERT INTO "revisions" VALUES('NOTES',1);
INSERT INTO "revisions" VALUES('REGIONS',1);
INSERT INTO "revisions" VALUES('ALBUMS',1);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('encoder','"dct"');
CREATE TABLE sources (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            path BLOB NOT NULL UNIQUE,
            case_pattern TEXT,
            folder_tags TEXT NOT NULL DEFAULT '[]'
        );
INSERT INTO "sources" VALUES(1,X'2F7069637475726573','^(?:[^/]+/){0}([^/]+)/','[]');
CREATE TABLE tags (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            parent_id INTEGER REFERENCES tags,
            name TEXT NOT NULL,
            key TEXT NOT NULL,
            colour TEXT,
            filter_only INTEGER NOT NULL DEFAULT 0,
            favourite INTEGER
        );
INSERT INTO "tags" VALUES(1,NULL,'colon','colon',NULL,0,NULL);
INSERT INTO "tags" VALUES(2,1,'adenoma','adenoma',NULL,0,NULL);
INSERT INTO "tags" VALUES(3,NULL,'H&E','h&e',NULL,0,NULL);
INSERT INTO "tags" VALUES(4,NULL,'gland','gland',NULL,0,NULL);
CREATE UNIQUE INDEX "idx__sqlite_migrations_migration_set_name"
    ON "_sqlite_migrations" ("migration_set", "name");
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
CREATE INDEX locations_by_item ON locations (item_id);
CREATE INDEX locations_by_key ON locations (key);
CREATE UNIQUE INDEX tags_by_name ON tags (ifnull(parent_id, 0), key);
CREATE INDEX regions_by_item ON regions (item_id, substr(outline, 1, 40));
CREATE UNIQUE INDEX marks_by_item ON marks (item_id, ifnull(region_id, 0), tag_id);
CREATE INDEX marks_by_tag ON marks (tag_id, origin, item_id);
CREATE INDEX marks_by_region ON marks (region_id) WHERE region_id IS NOT NULL;
CREATE VIEW taggings AS SELECT * FROM marks WHERE origin != 'rejected';
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('sources',1);
INSERT INTO "sqlite_sequence" VALUES('items',2);
INSERT INTO "sqlite_sequence" VALUES('cases',2);
INSERT INTO "sqlite_sequence" VALUES('tags',4);
INSERT INTO "sqlite_sequence" VALUES('marks',4);
INSERT INTO "sqlite_sequence" VALUES('regions',1);
INSERT INTO "sqlite_sequence" VALUES('albums',1);
INSERT INTO "sqlite_sequence" VALUES('album_items',2);
COMMIT;
