"""Properties that a model chooses under a schema, and that compile by construction."""
