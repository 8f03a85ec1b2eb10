"""From users' files to cells and arrays, and from tables back to files."""
