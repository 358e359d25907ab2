"""ROC statistics on numpy: arrays in, records out. No files, no printing."""
