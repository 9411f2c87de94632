"""The browser's core: the hint's search, compiled to WebAssembly. Only maintainers build it: `make core`."""
