"""The numerical routines under the spaces. They take arrays, and know no space."""
