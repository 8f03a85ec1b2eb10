"""Score tests of single terms."""
