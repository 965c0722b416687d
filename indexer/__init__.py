"""Everything between fetched bytes and ranked results. Imports neither Scrapy nor Flask."""
