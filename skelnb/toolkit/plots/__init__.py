"""The pictures of the lessons that use the toolkit."""
