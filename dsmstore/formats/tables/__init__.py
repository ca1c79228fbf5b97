"""Reading a table of any format and layout as chunks of cells. What the columns mean is left to `formats.inputs`."""
