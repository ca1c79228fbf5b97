"""Building, extending and reviewing a taxonomy."""
