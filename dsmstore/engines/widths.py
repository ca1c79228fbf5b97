"""How many values a SIMD vector holds. Arrays are padded to a multiple of this before a kernel gets them."""

LANES = 64  # doubles
FLOAT_LANES = 16
