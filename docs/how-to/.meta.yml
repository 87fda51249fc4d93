# Search lists the guides before the reference.
search:
  boost: 5
