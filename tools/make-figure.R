# Draws the README's picture.
source("tools/setup.R")
install_loadstone()
library(loadstone)

fit <- mv_pca(mv_example("penguins"), scale. = TRUE, na.action = na.omit)
plot <- mv_plot_biplot(fit, colour = "species", ellipse = TRUE)
ggplot2::ggsave("man/figures/biplot.png", plot, width = 7.5, height = 5, dpi = 100)
