#' Dendrogram
#'
#' Draws a tree of any size, with the clusters of a cut in colour and numbered as [cutree()] numbers
#' them. In a tree of more than 2,000 leaves, branches too close to tell apart are drawn once.
#'
#' @param tree A tree from [mv_hclust()] or [hclust()].
#' @param k Whole number or `NULL`: the clusters to cut the tree into.
#' @param h Number or `NULL`: the height to cut at, in place of `k`.
#' @param label Flag: whether to name the leaves. By default up to 100 are.
#' @param ... Must be empty.
#' @return A ggplot whose data has the columns `x`, `y`, `xend`, `yend` and `cluster`.
#' @family plots
#' @examples
#' mv_plot_dendrogram(mv_hclust(scale(mv_example("us_crime")), "ward"), k = 6)
#' @export
mv_plot_dendrogram <- function(tree, k = NULL, h = NULL, label = NULL, ...) {
  check_no_dots(...)
  check_tree(tree)
  n <- length(tree$order)
  if (!is.null(h)) {
    if (!is.null(k)) fail("argument", "Give `k` or `h`, not both.")
    k <- n - sum(cummax(tree$height) <= check_number(h, "h"))
  }
  k <- check_count(k %||% 1, "k", 1, n)
  cut <- cut_tree(tree, k)
  branches <- tree_branches(tree, cut)
  branches$cluster <- cluster_factor(branches$cluster, k)
  # A small cluster is drawn over its neighbours.
  if (n > 2000) branches <- branches[order(-tabulate(cut$leaves)[branches$cluster]), ]
  named <- check_flag(label %||% (n <= 100), "label")
  names <- short_names((tree$labels %||% seq_len(n))[tree$order], 22)
  ggplot2::ggplot(branches, branch_mapping()) +
    ggplot2::geom_segment(
      ggplot2::aes(colour = .data$cluster),
      linewidth = if (n > 500) 0.25 else 0.5, lineend = "square"
    ) +
    (if (k > 1 && k < n) {
      ggplot2::geom_hline(
        yintercept = h %||% mean(tree$height[n - k + 0:1]), colour = ink$guide, linetype = 2
      )
    }) +
    branch_colours(unique(cut$leaves[tree$order]), k) +
    ggplot2::scale_x_continuous(
      NULL,
      breaks = if (named) seq_len(n), labels = if (named) names,
      expand = ggplot2::expansion(0.005, 0.6), guide = slanted(Inf)
    ) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0.005, 0.04))) +
    ggplot2::labs(
      y = paste0("Height", if (!is.null(tree$method)) paste0(" (", tree$method, ")")),
      caption = caption(
        if (!named) paste0(whole_number(n), " leaves."),
        if (n > 2000) "Branches too close to tell apart are drawn once."
      )
    ) +
    plot_theme(panel.grid.major.x = blank(), axis.text.x = many_names(n / 1.2))
}

# Colours match those of a score plot, or if they repeat, go round so that neighbours differ.
branch_colours <- function(in_order, k) {
  repeating <- k > length(group_colours)
  ggplot2::scale_colour_manual(
    "Cluster",
    values = setNames(palette_for(k), if (repeating) in_order else seq_len(k)),
    breaks = as.character(seq_len(k)), na.value = ink$guide,
    guide = if (k > 1 && !repeating) {
      ggplot2::guide_legend(override.aes = list(linewidth = 2))
    } else {
      "none"
    }
  )
}

branch_mapping <- function() ggplot2::aes(.data$x, .data$y, xend = .data$xend, yend = .data$yend)

# For each merge, a crossbar and the stems of its two children. Leaves stand at 1 to n.
tree_branches <- function(tree, cut = NULL) {
  n <- length(tree$order)
  children <- tree_children(tree)
  left <- children[, 1]
  right <- children[, 2]
  x <- c(order(tree$order), numeric(n - 1))
  for (step in seq_len(n - 1)) x[n + step] <- (x[left[step]] + x[right[step]]) / 2
  y <- c(numeric(n), tree$height)
  branches <- list(
    x = x[c(left, right, left)], y = c(y[c(left, right)], tree$height),
    xend = x[c(left, right, right)], yend = rep(tree$height, 3),
    cluster = c(cut$leaves, cut$merges)[c(left, right, n + seq_len(n - 1))]
  )
  branches <- list2DF(branches[lengths(branches) > 0])
  if (n <= 2000) {
    return(branches)
  }
  # Branches look alike if their ends fall in the same cells of a fine grid, and they share a
  # colour.
  ends <- grid_cells(c(branches$x, branches$xend), c(branches$y, branches$yend), 1000L)
  ends <- matrix(ends, ncol = 2)
  colour <- pmax(branches$cluster %||% 0, 0, na.rm = TRUE)
  looks <- complex(real = ends %*% c(1, max(ends)), imaginary = colour)
  branches[!duplicated(looks, fromLast = TRUE), ]
}
