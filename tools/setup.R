# What the scripts in tools/ share. They install into .lib in the checkout, so they need no write
# access to R's own libraries and leave those as they are.
if (!file.exists("DESCRIPTION")) stop("Run this from the project's root.", call. = FALSE)

# One folder is for loadstone and the headers that it is built with, and one for other packages.
own_libraries <- file.path(
  ".lib", paste(R.version$platform, getRversion(), sep = "-"), c("loadstone", "others")
)
for (folder in own_libraries) dir.create(folder, recursive = TRUE, showWarnings = FALSE)
own_libraries <- normalizePath(own_libraries, "/")
project_library <- own_libraries[1]
spare_library <- own_libraries[2]
user_libraries <- setdiff(.libPaths(), c(own_libraries, normalizePath(.Library, "/")))

# For this R and any that it starts. R's own library always comes last.
search_in <- function(libraries) {
  .libPaths(c(project_library, libraries), include.site = FALSE)
  path <- paste(.libPaths(), collapse = .Platform$path.sep)
  Sys.setenv(R_LIBS = path, R_LIBS_USER = project_library, R_LIBS_SITE = project_library)
  # Those files would add libraries again, and their other settings are inherited.
  Sys.setenv(R_ENVIRON = nullfile(), R_ENVIRON_USER = nullfile())
}
search_in(c(user_libraries, spare_library))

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

lacking <- function(wanted, libraries = .libPaths()) {
  installed <- function(name, least) {
    nzchar(system.file(package = name, lib.loc = libraries)) &&
      packageVersion(name, libraries) >= least
  }
  names(wanted)[!as.logical(mapply(installed, names(wanted), wanted))]
}

install_lacking <- function(wanted, library) {
  absent <- lacking(wanted)
  if (length(absent) == 0) {
    return(invisible())
  }
  message("Installing ", toString(absent), " ...")
  logs <- tempfile()
  install.packages(absent, library, repositories(), quiet = TRUE, keep_outputs = logs)
  if (length(lacking(wanted)) > 0) {
    for (log in lapply(list.files(logs, full.names = TRUE), readLines)) {
      if (any(startsWith(log, "ERROR"))) writeLines(tail(log, 40), stderr())
    }
    stop("Could not install ", toString(lacking(wanted)), ".", call. = FALSE)
  }
}

# Makes these packages available. The user's packages may fail on a newer version of one that they
# need, so once a copy of ours hides one of theirs, we use none of theirs.
use_packages <- function(wanted) {
  if (length(lacking(wanted, c(user_libraries, .Library))) == 0) {
    return(invisible())
  }
  search_in(c(spare_library, user_libraries))
  install_lacking(wanted, spare_library)
  if (any(list.files(spare_library) %in% list.files(user_libraries))) {
    message("Some of your packages are too old, so only those in .lib are used.")
    known <- installed.packages()
    needed <- tools::package_dependencies(names(wanted), known, c("Depends", "Imports"), TRUE)
    needed <- setdiff(unlist(needed), names(wanted))
    search_in(spare_library)
    install_lacking(c(wanted, setNames(rep("0.0", length(needed)), needed)), spare_library)
  }
}

# Builds a copy of the sources, unless the installed package was built from these very files.
# `suggested` names the packages that the script needs besides.
install_loadstone <- function(suggested = character()) {
  use_packages(c(requirements("Imports"), requirements("Suggests")[suggested]))
  install_lacking(requirements("LinkingTo"), project_library)
  files <- list.files(c("R", "src", "inst", "man"), recursive = TRUE, full.names = TRUE)
  files <- c("DESCRIPTION", "NAMESPACE", grep("\\.(o|so|dll)$", files, invert = TRUE, value = TRUE))
  sums <- c(paste(files, tools::md5sum(files)), format(packageVersion("Rcpp")))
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
    writeLines(readLines(log), stderr())
    stop("The build failed.", call. = FALSE)
  }
  writeLines(sums, record)
}
