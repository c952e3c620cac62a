# What the scripts in tools/ share. They install into .lib in the checkout, so they need no write
# access to R's own libraries and leave those as they are.
if (!file.exists("DESCRIPTION")) stop("Run this from the project's root.", call. = FALSE)

project_library <- file.path(getwd(), ".lib", paste(R.version$platform, getRversion(), sep = "-"))
dir.create(project_library, recursive = TRUE, showWarnings = FALSE)
.libPaths(c(project_library, .libPaths()))
Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
if (!nzchar(Sys.getenv("MAKEFLAGS"))) {
  Sys.setenv(MAKEFLAGS = paste0("-j", min(parallel::detectCores(), 8, na.rm = TRUE)))
}

# fs, which testthat needs, otherwise asks for libuv's headers from the system.
Sys.setenv(USE_BUNDLED_LIBUV = 1)

repositories <- function() {
  configured <- getOption("repos")
  if (length(configured) == 0 || "@CRAN@" %in% configured) chooseCRANmirror(ind = 1)
  getOption("repos")
}

# The least version of each package in these fields of DESCRIPTION, by name.
requirements <- function(fields) {
  entries <- trimws(unlist(strsplit(na.omit(c(read.dcf("DESCRIPTION", fields))), ",")))
  versions <- ifelse(grepl(">=", entries), gsub(".*>=|[ )]", "", entries), "0.0")
  setNames(versions, sub("[ (].*", "", entries))
}

lacking <- function(wanted) {
  installed <- function(name, least) {
    nzchar(system.file(package = name)) && packageVersion(name) >= least
  }
  names(wanted)[!mapply(installed, names(wanted), wanted)]
}

install_lacking <- function(wanted, essential = TRUE) {
  if (length(lacking(wanted)) > 0) {
    install.packages(lacking(wanted), lib = project_library, repos = repositories())
  }
  if (length(lacking(wanted)) > 0) {
    problem <- paste("Could not install", paste(lacking(wanted), collapse = ", "))
    if (essential) stop(problem, call. = FALSE) else message(problem, "; their tests will skip.")
  }
}

# Builds a copy of the sources, unless the installed package was built from these very files.
install_loadstone <- function() {
  install_lacking(requirements(c("Imports", "LinkingTo")))
  files <- list.files(c("R", "src", "inst", "man"), recursive = TRUE, full.names = TRUE)
  files <- c("DESCRIPTION", "NAMESPACE", grep("\\.(o|so|dll)$", files, invert = TRUE, value = TRUE))
  sums <- paste(files, tools::md5sum(files))
  record <- file.path(project_library, "loadstone", "source-sums")
  if (file.exists(record) && identical(readLines(record), sums)) {
    return(invisible())
  }
  message("Building loadstone ...")
  copies <- file.path(tempfile(), "loadstone", files)
  for (folder in unique(dirname(copies))) dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  file.copy(files, copies)
  log <- tempfile()
  arguments <- c("CMD", "INSTALL", "-l", shQuote(project_library), shQuote(dirname(copies[1])))
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    stop("The build failed:\n", paste(readLines(log), collapse = "\n"), call. = FALSE)
  }
  writeLines(sums, record)
}
