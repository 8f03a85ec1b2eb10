"""The classes that several spaces build on."""
