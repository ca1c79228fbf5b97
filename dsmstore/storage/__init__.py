"""The folder on disk: manifest, commit, lock and checksums."""
