"""Alembic revisions. `versions/NNNN_name.py` holds revision `NNNN`; the highest is current."""
