# tools/setup.R on a made-up repository, where `plotter` needs a newer `core` than the user has, and
# the user's `tidier` fails on that newer one.
setup <- normalizePath("tools/setup.R")
home <- tempfile()
for (folder in c("repository/src/contrib", "user", "project")) {
  dir.create(file.path(home, folder), recursive = TRUE)
}
setwd(home)
invisible(file.create("project/DESCRIPTION"))

write_package <- function(name, version, imports = "utils", code = "", folder = ".") {
  dir.create(file.path(name, "R"), recursive = TRUE, showWarnings = FALSE)
  about <- list(Package = name, Version = version, Imports = imports, License = "MIT")
  write.dcf(about, file.path(name, "DESCRIPTION"))
  writeLines(sprintf("import(%s)", gsub(" [(][^)]*[)]", "", imports)), file.path(name, "NAMESPACE"))
  writeLines(code, file.path(name, "R", "code.R"))
  archive <- file.path(folder, sprintf("%s_%s.tar.gz", name, version))
  tar(archive, name, "gzip")
  archive
}
give_user <- function(...) install.packages(write_package(...), "user", NULL, quiet = TRUE)
publish <- function(...) write_package(..., folder = "repository/src/contrib")

give_user("core", "1.0")
give_user("small", "1.0")
give_user("tidier", "1.0", "core", '.onLoad <- \\(...) stopifnot(packageVersion("core") < "2")')
invisible(c(
  publish("core", "2.0"), publish("small", "1.0"), publish("harmless", "1.0", "core"),
  publish("plotter", "2.0", "core (>= 2.0), small"), publish("broken", "1.0", code = "stop('oh')")
))
tools::write_PACKAGES("repository/src/contrib")

writeLines(con = "tidier.R", deparse(quote(
  if (nzchar(system.file(package = "tidier"))) cat(requireNamespace("tidier", quietly = TRUE), "\n")
)))

# The output of a script that asks for a package, and then has another R try `tidier`.
script <- function(wanted) {
  writeLines(con = "script.R", deparse(bquote({
    options(repos = .(paste0("file://", home, "/repository")))
    setwd("project")
    source(.(setup))
    use_packages(setNames("1.0", .(wanted)))
    loadNamespace(.(wanted))
    system2("Rscript", "../tidier.R")
  })))
  libraries <- paste0("R_LIBS=", home, "/user")
  suppressWarnings(system2("Rscript", "script.R", TRUE, TRUE, env = libraries))
}

stopifnot(
  "an addition hides nothing" = script("harmless") == c("Installing harmless ...", "TRUE "),
  "a failure shows its log" = any(grepl(": oh$", script("broken")))
)
shadowed <- script("plotter")
stopifnot(
  "an upgrade sets them aside" = is.null(attr(shadowed, "status")) && any(grepl("old", shadowed)),
  "and replaces those needed" = tail(shadowed, 1) == "Installing small ..."
)
give_user("plotter", "1.0", "core")
stopifnot("they come back once they suffice" = identical(script("plotter"), "TRUE "))
cat("The scripts' libraries break none of the user's packages.\n")
