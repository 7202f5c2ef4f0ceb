"""Looking after the catalog and the program: backups, preferences, errors and help."""
