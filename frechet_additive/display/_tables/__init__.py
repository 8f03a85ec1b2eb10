"""Effects as numbers in the field's own units."""
