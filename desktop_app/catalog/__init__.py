"""SQLite: the schema, queries, undoable edits and the caches beside them."""
