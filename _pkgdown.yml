template:
  bootstrap: 5

reference:
  - title: Look at the data
    contents: [mv_describe, mv_cor, mv_plot_cor, mv_plot_pairs, mv_report]
  - title: Find components
    contents:
      - mv_pca
      - mv_retain
      - summary.mv_pca
      - predict.mv_pca
      - mv_importance
      - mv_outliers
      - mv_robust
  - title: Analyse categories
    contents: [mv_famd, mv_ca, summary.mv_famd]
  - title: Find factors
    contents:
      - mv_adequacy
      - mv_fa
      - mv_rotate
      - summary.mv_fa
      - residuals.mv_fa
      - predict.mv_fa
      - confint.mv_fa
      - mv_tests
      - mv_reliability
      - mv_congruence
  - title: Predict a number
    contents: [mv_pcr, predict.mv_regression, mv_plot_validation]
  - title: Relate two sets of variables
    contents: [mv_cca, coef.mv_cca, mv_cca_tests]
  - title: Find groups and assign to them
    contents:
      - mv_hclust
      - mv_cut
      - mv_kmeans
      - predict.mv_kmeans
      - mv_choose_k
      - mv_profile
      - mv_lda
      - mv_qda
      - predict.mv_lda
  - title: Draw and tidy a fit
    contents:
      - mv_autoplot
      - mv_plot_scree
      - mv_plot_scores
      - mv_plot_variables
      - mv_plot_biplot
      - mv_plot_loadings
      - mv_plot_importance
      - mv_plot_outliers
      - mv_plot_dendrogram
      - mv_plot_silhouette
      - mv_plot_heatmap
      - mv_tidy
      - mv_tidy_groups
  - title: Work with large data
    contents: [mv_truncated, mv_moments, mv_limits]
  - title: Data and settings
    contents: [mv_input, mv_example, mv_info]
