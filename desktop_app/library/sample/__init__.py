"""The sample collection: synthetic H&E fields and slides, drawn from fixed seeds."""
