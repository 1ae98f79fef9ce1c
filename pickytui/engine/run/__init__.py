"""Ways to run an engine: supervised, as a child process, or on Dask."""
