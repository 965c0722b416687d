"""What is fetched next, and writing the results back."""
