"""Files and arrays to labels, scores, weights and groups. Knows nothing of ROC."""
