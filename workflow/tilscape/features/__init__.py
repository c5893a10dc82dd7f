"""One module or package a method, listed in `registry`."""
