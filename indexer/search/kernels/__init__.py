"""The searcher's inner loops, compiled by Numba. They read the segments' local copies in place."""
