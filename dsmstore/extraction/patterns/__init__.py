"""Is-a statements, such as "animals such as lions", found by Hearst patterns."""
