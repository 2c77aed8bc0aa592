"""PCA of any spreadsheet, with an audit that says whether to trust it."""
