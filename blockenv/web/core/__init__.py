"""The core: the engine and the hint, compiled to WebAssembly. Only maintainers build it: `make core`."""
