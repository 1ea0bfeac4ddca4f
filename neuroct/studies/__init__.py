"""Work across several results: agreement between raters, follow-up, and cohorts."""
