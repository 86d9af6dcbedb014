"""A run as a test collection for search: XML documents, topics, judgements and scores."""
