"""Downloader middlewares (robots, retry) and spider middlewares (dedup, traps)."""
