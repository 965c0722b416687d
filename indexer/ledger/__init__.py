"""Sites, their scope and the ledger of URLs: what crawler, terminal and console share."""
