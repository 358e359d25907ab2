# Freezes pROC's answers on the sample data. From the project's folder: Rscript tests/reference/freeze_proc.R
suppressMessages(library(pROC))
boost <- read.csv("sample_data/adaboost.csv")
other <- read.csv("sample_data/predictions.csv")
curve <- function(labels, scores) roc(labels, scores, direction = "<", quiet = TRUE)
ten <- curve(boost$label, boost$rounds_10)
forty <- curve(boost$label, boost$rounds_40)
area <- function(range, focus, correct) {
  as.numeric(auc(ten, partial.auc = range, partial.auc.focus = focus, partial.auc.correct = correct))
}
paired <- roc.test(forty, ten, method = "delong")
unpaired <- roc.test(curve(other$label, other$score), ten, method = "delong", paired = FALSE)
best <- coords(ten, "best", best.method = "youden")
corner <- coords(ten, "best", best.method = "closest.topleft")
values <- list(
  auc = auc(ten), se = sqrt(var(ten)), ci_low = ci.auc(ten, conf.level = 0.9)[1], ci_high = ci.auc(ten, conf.level = 0.9)[3],
  fpr_pauc = area(c(0.95, 0.7), "specificity", FALSE), fpr_pauc_mcclish = area(c(0.95, 0.7), "specificity", TRUE),
  tpr_pauc = area(c(0.95, 0.7), "sensitivity", FALSE), tpr_pauc_mcclish = area(c(0.95, 0.7), "sensitivity", TRUE),
  paired_delong_stat = paired$statistic, paired_delong_p = paired$p.value,
  paired_ci_low = paired$conf.int[1], paired_ci_high = paired$conf.int[2],
  unpaired_delong_stat = unpaired$statistic, unpaired_delong_p = unpaired$p.value,
  youden_tpr = best$sensitivity, youden_specificity = best$specificity,
  topleft_tpr = corner$sensitivity, topleft_specificity = corner$specificity
)
lines <- sprintf("%s = %.17g", names(values), vapply(values, as.numeric, 0))
writeLines(c(sprintf("# Written by freeze_proc.R with pROC %s.", packageVersion("pROC")), lines), "tests/reference/proc.toml")
