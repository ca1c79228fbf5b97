"""Any table as chunks of cells, whatever its layout and whatever it is about."""
