"""Tables, whose columns are found by name or role and read as numbers or labels."""
