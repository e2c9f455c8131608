"""The `skelnb` command: execute, compare, publish, and build the book."""
