"""The `skelnb` command: execute, compare, mark, publish, and build the book."""
