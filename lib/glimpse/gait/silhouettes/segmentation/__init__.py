"""From a fixed camera's video to masks."""
