"""What a competent user would build from other libraries."""
