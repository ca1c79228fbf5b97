"""Exports to other engines, and jobs on Spark. They run the queries of sql/, translated to each engine's dialect."""
