"""From pixels to 64×64 silhouettes, and from those to gait cycles."""
