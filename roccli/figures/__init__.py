"""Drawing computed values with matplotlib. Only `look` may be imported without paying for it."""
