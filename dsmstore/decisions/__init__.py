"""What reviewers have decided: the log that a store keeps, and what holds now."""
