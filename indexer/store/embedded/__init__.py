"""The embedded PostgreSQL: started by its first client and stopped by its last.

`server` is the clients' side. `keeper` is the small detached process that runs PostgreSQL, and
stops it when the last client dies without a goodbye. They meet in the files that `folder` names.
`programs` finds the PostgreSQL to run, and `account` runs it as someone other than root.
"""
