"""Errors, units, the choice of hardware, content keys and atomic writes."""
