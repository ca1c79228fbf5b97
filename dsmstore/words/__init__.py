"""What every kind of evidence shares: how a word is found, and how answers are put in order."""
