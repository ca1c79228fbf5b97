"""Thesauri as files: SKOS, OWL, OBO and tables of terms."""
