"""Arrays of every kind, as C reads and writes them. Knows no operation.

To add a kind of array, derive from kind.ArrayKind, as ndarrays.py and tensors.py do, and
recognise it in identify.py.
"""
