.DELETE_ON_ERROR:
MIN_AUC ?= 0.85

# Make deletes the target of a failed recipe. The target is therefore a stamp, and the figure outlives a failed gate.
quality/passed: predictions.csv
	rm -f $@
	roccli $< --min-auc $(MIN_AUC) --plot quality/roc.png --export quality/auc.json
	touch $@
