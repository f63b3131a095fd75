"""Running a model over texts, documents and streams."""
