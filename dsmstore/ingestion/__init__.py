"""Everything that changes a store. Each change is one commit, and leaves every space up to date."""
