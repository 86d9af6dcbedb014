"""A run as a live Web of Things over HTTP: XML to crawl, and W3C Thing Descriptions."""
