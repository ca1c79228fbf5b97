"""Changes to a store. Each is one commit, and leaves every space up to date."""
