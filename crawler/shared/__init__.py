"""What workers share through Redis. All of it can be lost: the ledger rebuilds it."""
