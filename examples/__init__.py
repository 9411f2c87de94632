"""Short programs that train and search with blockenv. Each runs on its own."""
