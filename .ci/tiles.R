# Reads Arm assembly of the kernels, and fails unless the two widest tiles of the products fill the
# registers, with no use of the stack, and at most one load for two multiply-adds.
code <- trimws(sub("//.*", "", readLines(commandArgs(TRUE))))
code <- code[!grepl("^[.](p2align|cfi|loc)|^$", code)]
blocks <- split(code, cumsum(endsWith(code, ":")))

# A loop with no branch inside is a block that jumps back to its own label.
loops <- lapply(blocks, function(block) {
  back <- which(endsWith(block, sub(":", "", block[1])))
  if (length(back) > 0) block[2:back[1]]
})
count <- function(pattern) vapply(loops, function(loop) sum(grepl(pattern, loop)), 0)
tiles <- data.frame(
  multiply_adds = count("^fmla"), loads = count("^ld"), stack = count("\\bsp\\b"),
  stores = count("^st"), instructions = lengths(loops)
)
tiles <- tiles[tiles$multiply_adds == 24, ]
print(tiles, row.names = FALSE)
stopifnot(nrow(tiles) >= 2, tiles$loads <= 12, tiles$stack == 0, tiles$stores == 0)
