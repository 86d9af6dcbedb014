"""Corpora: many generated homes, which are run and stored as a batch's runs are."""
