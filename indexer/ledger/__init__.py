"""Sites, scope and visibility: the policy that other parts read."""
