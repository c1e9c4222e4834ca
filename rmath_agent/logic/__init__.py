"""The notation, the annotation and proposition expansion. No I/O."""
