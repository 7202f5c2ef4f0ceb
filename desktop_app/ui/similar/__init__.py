"""Search by example: the query, its history and its results."""
