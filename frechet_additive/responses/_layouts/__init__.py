"""The ways in which tables and arrays hold the numbers of each unit."""
