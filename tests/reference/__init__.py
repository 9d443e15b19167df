"""Each kernel's equation in slow, plain NumPy."""
