"""The general networks, which are trained on many rules at once and lent to rules that have none."""
