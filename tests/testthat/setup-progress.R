# A progress bar is a message, so on a slow machine it would fail any test of silence.
withr::local_options(cli.progress_show_after = Inf, .local_envir = testthat::teardown_env())
