"""Arrays of every kind, as C reads and writes them. Knows no operation.

Each kind derives from kind.ArrayKind: NumPy's in ndarrays.py, PyTorch's in tensors.py, and those
of every other library, through DLPack, in foreign.py. identify.py tells them apart.
"""
