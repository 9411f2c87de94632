"""All that knows numba's or LLVM's insides. The rest of the package compiles through these names alone."""
