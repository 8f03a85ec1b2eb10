"""What a piece of text means: a name, a number or a date."""
