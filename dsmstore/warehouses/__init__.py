"""Exports to other engines, and jobs on Spark. The SQL that they run is that of sql/, transpiled."""
