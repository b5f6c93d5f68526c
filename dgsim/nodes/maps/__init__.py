"""Nodes that give a value at each vertex. Importing this package registers them."""
