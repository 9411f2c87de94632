"""The hint as a C library, for games that run neither Python nor JavaScript."""
