"""What an operator is told: the status, broken links, one URL, and advice."""
