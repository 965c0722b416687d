"""What is set or worked out for each site, and sites as people type them."""
