"""Where bytes come from and go to: paths, standard input and S3."""
