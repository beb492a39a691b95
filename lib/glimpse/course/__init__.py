"""The notebooks as a course: exercises, execution and the book."""

from glimpse.course.exercises import check

__all__ = ["check"]
