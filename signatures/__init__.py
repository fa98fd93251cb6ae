from signatures import quiet  # noqa: F401  (every layer imports this package first)
