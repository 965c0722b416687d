"""Getting bytes from servers: addresses, pace, HTTP and the browser."""
