"""What people see of a store: its views and macros, and its description."""
