"""The executed notebooks and their results as linked pages, which need no network and no scripts."""
