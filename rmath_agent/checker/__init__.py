"""Z3 decides: the A/B/C loop, worlds and conflicts."""
