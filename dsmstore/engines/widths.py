"""How many values a kernel takes at a time. Those who call one pad their arrays to these."""

LANES = 64  # doubles
FLOAT_LANES = 16
