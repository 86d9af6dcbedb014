"""The names of the files by which the folder of a batch or of a corpus is known."""

BATCH_FILE, CORPUS_FILE = "batch.json", "corpus.json"
