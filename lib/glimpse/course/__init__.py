"""The notebooks as a course: exercises, execution and the book."""
