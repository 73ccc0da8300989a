"""The lectures' learners: `erm`, `mdl`, `closure` and `memorizer`."""
