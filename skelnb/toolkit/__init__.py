"""What we built beyond the papers: a reader of users' files, a classifier, a detector, a local CNN and model files."""
